// What a parse defines, kept so that CodeGen can run once errors are known.
#ifndef COHORT_CHECKS_FRONTEND_DEFINITIONS_H
#define COHORT_CHECKS_FRONTEND_DEFINITIONS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"

namespace clang {
class CXXRecordDecl;
class Decl;
class FunctionDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace cohort {

/// The definitions in a precompiled header are added as Clang loads them, which
/// can be as late as CodeGen.
struct Definitions {
  /// Includes templates and invalid declarations.
  llvm::SetVector<clang::FunctionDecl *> Functions;
  llvm::SetVector<clang::VarDecl *> Variables;
  llvm::SetVector<clang::CXXRecordDecl *> VTables;
  /// Also gets each definition that arrives from now on.
  llvm::function_ref<void(clang::Decl *)> Forward;

  /// Looks into namespaces and classes.
  void add(clang::Decl *D);
};

/// Whether the user's function is wanted in the IR though nothing calls it.
bool isRoot(const clang::FunctionDecl &F);

/// Whether its table of virtual functions is wanted though nothing constructs
/// the class. On the host, that is so only if other files may rely on it.
bool isRootVTable(const clang::CXXRecordDecl &Class);

/// Whether \p Test holds for the statement or one within it. Lambdas' bodies
/// are within, and so are default arguments and default member initialisers.
bool anyStatement(clang::Stmt *Root,
                  llvm::function_ref<bool(clang::Stmt &)> Test);

} // namespace cohort

#endif
