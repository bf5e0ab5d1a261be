#include "checks/lower/clang/Repairs.h"
#include "checks/lower/clang/Definitions.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Sema/Scope.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/Template.h"

using namespace clang;
using namespace llvm;

namespace cohort {

/// After these Clang goes on as if the code were right, which is how nvcc reads
/// it.
static bool isRecoveredFrom(unsigned Id) {
  switch (Id) {
  case diag::err_typename_missing:
  case diag::err_missing_dependent_template_keyword:
  case diag::err_cuda_grid_constant_not_allowed:
  case diag::err_capture_bad_target:
  case diag::err_cuda_device_exceptions:
  case diag::err_target_unsupported_type:
  case diag::err_variadic_device_fn:
    return true;
  default:
    return false;
  }
}

/// nvcc passes on a '%' that starts no operand, as in "%laneid".
static std::string escapeLonePercents(StringRef Text) {
  std::string Escaped;
  for (size_t At = 0; At < Text.size(); ++At) {
    Escaped += Text[At];
    if (Text[At] != '%')
      continue;
    StringRef Rest = Text.substr(At + 1);
    if (Rest.starts_with("%"))
      Escaped += Text[++At];
    else if (Rest.empty() || (!isDigit(Rest[0]) && Rest[0] != '['))
      Escaped += '%';
  }
  return Escaped;
}

static void mendAssembly(GCCAsmStmt &Asm, ASTContext &Context) {
  if (Asm.isSimple())
    return;
  std::string Text = escapeLonePercents(Asm.getAsmString());
  Asm.setAsmStringExpr(clang::StringLiteral::Create(
      Context, Text, StringLiteralKind::Ordinary, /*Pascal=*/false,
      Context.getStringLiteralArrayType(Context.CharTy, Text.size()),
      Asm.getAsmStringExpr()->getBeginLoc()));
}

static VarDecl *variableAt(const DeclContext &Scope, SourceLocation Loc) {
  VarDecl *Found = nullptr;
  for (Decl *D : Scope.noload_decls())
    if (isa<VarDecl>(D) && D->getLocation() == Loc)
      Found = cast<VarDecl>(D);
  return Found;
}

/// nvcc ignores the constructor of a __shared__ variable, and cuda::barrier
/// relies on that. Clang is about to mark the variable invalid, so from here on
/// its name must mean a twin that has no initialiser.
bool Repairs::replaceSharedVariable(SourceLocation Loc) {
  DeclContext *Owner = Semantics.CurContext;
  VarDecl *Old = variableAt(*Owner, Loc);
  if (!Old || !isa_and_present<CXXConstructExpr>(Old->getInit()))
    return false;

  VarDecl *Twin = VarDecl::Create(
      Semantics.Context, Old->getDeclContext(), Old->getInnerLocStart(), Loc,
      Old->getIdentifier(), Old->getType(), Old->getTypeSourceInfo(),
      Old->getStorageClass());
  for (Attr *Attribute : Old->attrs())
    Twin->addAttr(Attribute);
  Semantics.Context.setManglingNumber(Twin,
                                      Semantics.Context.getManglingNumber(Old));

  auto *Function = dyn_cast<FunctionDecl>(Owner);
  const FunctionDecl *Pattern =
      Function ? Function->getTemplateInstantiationPattern() : nullptr;
  if (Pattern) {
    LocalInstantiationScope *Locals = Semantics.CurrentInstantiationScope;
    VarDecl *Written = variableAt(*Pattern, Loc);
    auto *Slot = Locals && Written ? Locals->getInstantiationOfIfExists(Written)
                                   : nullptr;
    if (!Slot)
      return false;
    *Slot = Twin;
    Owner->addHiddenDecl(Twin);
  } else {
    clang::Scope *Names = Semantics.getCurScope();
    while (Names && !Names->isDeclScope(Old))
      Names = Names->getParent();
    if (!Names)
      return false;
    Names->RemoveDecl(Old);
    Semantics.IdResolver.RemoveDecl(Old);
    Owner->removeDecl(Old);
    Semantics.PushOnScopeChains(Twin, Names);
  }
  if (!Function)
    Semantics.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Twin));
  ReplacedVariables.push_back(Old);
  return true;
}

bool Repairs::excuse(unsigned Id, SourceLocation Loc) {
  if (Id == diag::err_shared_var_init)
    return replaceSharedVariable(Loc);
  FunctionDecl *Current = Semantics.getCurFunctionDecl(/*AllowLambda=*/true);
  if (Id == diag::err_asm_invalid_escape && Current)
    return excuseDeferred(Id, *Current);
  // nvcc looks at a template's assembly only where it is instantiated.
  if (Id == diag::err_asm_invalid_operand_number)
    return Semantics.CurContext->isDependentContext();
  return isRecoveredFrom(Id);
}

bool Repairs::excuseDeferred(unsigned Id, FunctionDecl &F) {
  if (Id == diag::err_asm_invalid_escape) {
    WithLooseAssembly.insert(&F);
    return true;
  }
  // nvcc only warns when a __host__ __device__ function calls across sides.
  return Id == diag::err_ref_bad_target || isRecoveredFrom(Id);
}

void Repairs::finish() {
  for (FunctionDecl *F : WithLooseAssembly)
    anyStatement(F->getBody(), [&](Stmt &S) {
      if (auto *Asm = dyn_cast<GCCAsmStmt>(&S))
        mendAssembly(*Asm, Semantics.Context);
      return false;
    });
  // Statements still declare the old variables. As externs they give no code.
  for (VarDecl *Old : ReplacedVariables) {
    Old->setInit(nullptr);
    Old->setStorageClass(SC_Extern);
    Old->setInvalidDecl(false);
  }
}

} // namespace cohort
