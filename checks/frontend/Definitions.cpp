#include "checks/frontend/Definitions.h"
#include "checks/frontend/Origin.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace llvm;

namespace cohort {

void Definitions::add(Decl *D) {
  if (auto *Template = dyn_cast<FunctionTemplateDecl>(D))
    D = Template->getTemplatedDecl();
  if (auto *F = dyn_cast<FunctionDecl>(D)) {
    if (!F->doesThisDeclarationHaveABody() && !F->hasSkippedBody() &&
        !F->isInvalidDecl())
      return;
    Functions.insert(F);
    if (Forward)
      Forward(F);
  } else if (auto *Variable = dyn_cast<VarDecl>(D)) {
    Variables.insert(Variable);
    if (Forward)
      Forward(Variable);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(D)) {
    for (Decl *Member : cast<DeclContext>(D)->noload_decls())
      add(Member);
  }
}

bool anyStatement(Stmt *Root, function_ref<bool(Stmt &)> Test) {
  SmallVector<Stmt *, 64> Pending = {Root};
  while (!Pending.empty()) {
    Stmt *S = Pending.pop_back_val();
    if (!S)
      continue;
    if (Test(*S))
      return true;
    if (auto *Argument = dyn_cast<CXXDefaultArgExpr>(S))
      Pending.push_back(Argument->getExpr());
    else if (auto *Initialiser = dyn_cast<CXXDefaultInitExpr>(S))
      Pending.push_back(Initialiser->getExpr());
    append_range(Pending, S->children());
  }
  return false;
}

static bool namesKernel(Stmt &S) {
  const auto *Name = dyn_cast<DeclRefExpr>(&S);
  return isa<CUDAKernelCallExpr>(S) ||
         (Name && Name->getDecl()->hasAttr<CUDAGlobalAttr>());
}

bool isRoot(const FunctionDecl &F) {
  const ASTContext &Context = F.getASTContext();
  Side Which = sideOf(Context);
  if (F.isTemplated() || F.isInvalidDecl() || F.isConsteval() ||
      F.isDefaulted() || F.isTemplateInstantiation() || !runsOn(F, Which) ||
      isLibrary(F))
    return false;
  if (Which == Side::Device)
    return isMarkedForDevice(F);
  const SourceManager &Sources = Context.getSourceManager();
  return Sources.isInMainFile(F.getLocation()) ||
         anyStatement(F.getBody(), namesKernel);
}

bool isRootVTable(const CXXRecordDecl &Class) {
  ASTContext &Context = Class.getASTContext();
  return sideOf(Context) == Side::Device ||
         Context.getCurrentKeyFunction(&Class) ||
         Class.getTemplateSpecializationKind() ==
             TSK_ExplicitInstantiationDefinition;
}

} // namespace cohort
