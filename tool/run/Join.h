// The step across files.
#ifndef COHORT_TOOL_RUN_JOIN_H
#define COHORT_TOOL_RUN_JOIN_H

#include "tool/run/Cache.h"
#include "tool/support/Child.h"

namespace cohort::tool {

/// Joins in this process, which should be a child, and in children of it if
/// there may be several. No unit may have failed.
ProjectReport joinHere(llvm::ArrayRef<const Unit *> Units, const Cache &Store,
                       Limits Within = {});

/// Joins in a child process, or takes the result from the cache. The report has
/// an outcome for each unit. A unit that brings the join down fails alone.
ProjectReport joinUnits(llvm::MutableArrayRef<Unit> Units, const Cache &Store,
                        Limits Within,
                        llvm::function_ref<void()> Waiting = nullptr);

} // namespace cohort::tool

#endif
