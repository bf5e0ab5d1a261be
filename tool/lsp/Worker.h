// The part of a check that runs in a child process.
#ifndef COHORT_TOOL_LSP_WORKER_H
#define COHORT_TOOL_LSP_WORKER_H

#include "tool/lsp/Checker.h"

namespace cohort::tool::lsp {

struct Task {
  const Buffer &Document;
  llvm::ArrayRef<const Buffer *> Open;
  /// The document's unit, or that of a file that includes it.
  Unit Main;
  /// Empty if there is none.
  std::string Database;
  Configuration &Config;
  UnitPlanner &Planner;
  const ServerOptions &Opts;
};

llvm::Expected<View> perform(Task Check);

} // namespace cohort::tool::lsp

#endif
