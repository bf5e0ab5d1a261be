// Mends the AST where nvcc accepts what Clang calls an error.
#ifndef COHORT_CHECKS_LOWER_CLANG_REPAIRS_H
#define COHORT_CHECKS_LOWER_CLANG_REPAIRS_H

#include "llvm/ADT/SetVector.h"
#include <vector>

namespace clang {
class FunctionDecl;
class Sema;
class SourceLocation;
class VarDecl;
} // namespace clang

namespace cohort {

class Repairs {
public:
  explicit Repairs(clang::Sema &Semantics) : Semantics(Semantics) {}

  /// Whether the error, which Clang is reporting right now, does no harm.
  bool excuse(unsigned Id, clang::SourceLocation Loc);
  /// The same for an error that Clang put off until it knew \p F to be emitted.
  bool excuseDeferred(unsigned Id, clang::FunctionDecl &F);
  /// Call it when the parse is over.
  void finish();

private:
  bool replaceSharedVariable(clang::SourceLocation Loc);

  clang::Sema &Semantics;
  llvm::SetVector<clang::FunctionDecl *> WithLooseAssembly;
  std::vector<clang::VarDecl *> ReplacedVariables;
};

} // namespace cohort

#endif
