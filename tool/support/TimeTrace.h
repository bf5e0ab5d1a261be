// LLVM's time trace, over this process and the workers that it forks.
#ifndef COHORT_TOOL_SUPPORT_TIMETRACE_H
#define COHORT_TOOL_SUPPORT_TIMETRACE_H

#include "llvm/Support/Error.h"
#include <string>

namespace cohort::tool {

/// Drops whatever was recorded before, as a worker must.
void startTimeTrace();

/// The events of this process and its workers. Empty if no trace was started.
std::string ownTimeTrace();

/// Takes a worker's ownTimeTrace.
void addWorkerTimeTrace(llvm::StringRef Json);

/// Writes all the events, in Chrome's trace format.
llvm::Error writeTimeTrace(llvm::StringRef Path);

} // namespace cohort::tool

#endif
