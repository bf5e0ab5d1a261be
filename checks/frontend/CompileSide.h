// Compiles the device's or the host's side of a file, with as many parses as
// that takes.
#ifndef COHORT_CHECKS_FRONTEND_COMPILESIDE_H
#define COHORT_CHECKS_FRONTEND_COMPILESIDE_H

#include "checks/frontend/Parse.h"
#include "checks/frontend/pch/Prefix.h"

namespace cohort {

/// What the device side learns and the host side starts from.
struct Progress {
  LowerJob Job;
  std::vector<PrefixLayer> Shared;
  std::set<SourceLoc> Lenient = {};
  /// A header was rewritten for Clang, which other jobs may read as it is.
  bool HasEditedHeader = false;

  bool isReordered() const { return !Job.Shared.Reordered.empty(); }
  /// Sets Shared. Call it after each change to the job's text.
  void planLayers(LoweredUnit &Unit);
};

/// Adds the files that it reads to \p Unit. The result has IR.
llvm::Expected<SideResult> compileSide(Progress &State, Side Which,
                                       LoweredUnit &Unit);

} // namespace cohort

#endif
