// The things that cohort-tidy can be asked to do. Each returns whether the run
// passes, and fails on bad usage or configuration.
#ifndef COHORT_TOOL_DRIVER_COMMANDS_H
#define COHORT_TOOL_DRIVER_COMMANDS_H

#include "tool/driver/Flags.h"

namespace cohort::tool {

/// Analyses source files, or joins facts files, and reports.
llvm::Expected<bool> runChecks(const Flags &Given);
llvm::Expected<bool> emitFacts(const Flags &Given);
llvm::Expected<bool> runServer(const Flags &Given);

/// --list-checks, --dump-config and --explain.
llvm::Expected<bool> describe(const Flags &Given);

} // namespace cohort::tool

#endif
