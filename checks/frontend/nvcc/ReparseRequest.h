// Changes that let Clang read what nvcc accepts, for errors that AstFixups
// cannot undo. One parse asks for them, and the next parse runs with them.
#ifndef COHORT_CHECKS_FRONTEND_NVCC_REPARSEREQUEST_H
#define COHORT_CHECKS_FRONTEND_NVCC_REPARSEREQUEST_H

#include "checks/frontend/Lower.h"
#include "checks/model/SourceLoc.h"
#include <map>
#include <set>

namespace clang {
class Diagnostic;
class FunctionDecl;
} // namespace clang

namespace cohort {

struct ReparseRequest {
  struct Edit {
    size_t Length = 0;
    std::string Text;
  };

  /// By file and offset. They keep the line and column of all other text.
  std::map<std::string, std::map<size_t, Edit>> Edits;
  /// The functions that may name a function of the other side. nvcc objects
  /// only to a call that it generates code for.
  std::set<SourceLoc> Lenient;

  /// See Compilation::UnknownReferences.
  bool UnknownReferences = false;

  bool empty() const {
    return Edits.empty() && Lenient.empty() && !UnknownReferences;
  }

  /// Asks for whatever would have prevented this error or note. \p Within is
  /// the function that it is in, if any.
  void consider(const clang::Diagnostic &Info,
                const clang::FunctionDecl *Within);

  /// nvcc takes declarations that differ in __host__ and __device__ for the
  /// same function, and Clang for overloads. Asks for them to be made alike.
  void reconcile(const clang::FunctionDecl &F);

  /// Adds the edited files to the job's overlays, and sets its dialect.
  void applyEdits(LowerJob &Job) const;
};

} // namespace cohort

#endif
