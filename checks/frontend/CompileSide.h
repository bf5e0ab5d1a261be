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
  /// Tells apart the ways in which headers were rewritten for Clang. Jobs share
  /// a precompiled header only if they agree on that.
  std::string Rewrites = {};
  /// Some came after the first parse, so few other jobs will have the same.
  bool HasOwnRewrites = false;
  unsigned Reparses = 0;
  /// See compileOrReuse.
  bool MayReuse = true;

  bool isReordered() const { return !Job.Shared.Reordered.empty(); }
  /// Sets Shared. Call it after each change to the job's text.
  void planLayers(LoweredUnit &Unit);
};

/// Adds the files that it reads to \p Unit. The result has IR.
llvm::Expected<SideResult> compileSide(Progress &State, Side Which,
                                       LoweredUnit &Unit);

} // namespace cohort

#endif
