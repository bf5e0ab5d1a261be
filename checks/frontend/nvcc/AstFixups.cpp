#include "checks/frontend/nvcc/AstFixups.h"
#include "checks/frontend/Definitions.h"
#include "checks/frontend/Origin.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTLambda.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticLex.h"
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
  case diag::err_missing_dependent_template_keyword:
  case diag::err_cuda_grid_constant_not_allowed:
  case diag::err_cuda_nonstatic_constdev:
  case diag::err_capture_bad_target:
  case diag::err_cuda_device_exceptions:
  case diag::err_target_unsupported_type:
  case diag::err_variadic_device_fn:
  case diag::err_alignas_underaligned:
    return true;
  default:
    return false;
  }
}

static VarDecl *variableAt(const DeclContext &Scope, SourceLocation Loc) {
  VarDecl *Found = nullptr;
  for (Decl *D : Scope.decls())
    if (isa<VarDecl>(D) && D->getLocation() == Loc)
      Found = cast<VarDecl>(D);
  return Found;
}

/// nvcc ignores the constructor of a __shared__ variable, and cuda::barrier
/// relies on that. Clang is about to mark the variable invalid, so its name is
/// rebound to a copy of the declaration that has no initialiser.
bool AstFixups::replaceSharedVariable(SourceLocation Loc) {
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

bool AstFixups::isLenient(const FunctionDecl &F) const {
  return !Lenient.empty() &&
         Lenient.count(placeOf(F.getLocation(), Semantics.getSourceManager()));
}

void AstFixups::beforeBody(FunctionDecl &F) {
  // In an implicit function, Clang considers the overloads of both sides.
  if (isLenient(F))
    F.setImplicit();
  // In an inline function, it defers the error for a call across sides.
  bool OnBothSides = runsOn(F, Side::Host) && runsOn(F, Side::Device);
  if (!F.isInlined() && !F.isTemplated() && (OnBothSides || F.isImplicit())) {
    F.setImplicitlyInline();
    MadeInline.push_back(&F);
  }
}

bool isDefaultConstructorOrDestructor(const FunctionDecl &F) {
  return isa<CXXConstructorDecl, CXXDestructorDecl>(F) && F.param_empty();
}

static bool isEmptyOnHost(const CXXMethodDecl &Method) {
  if (!isDefaultConstructorOrDestructor(Method) ||
      runsOn(Method, Side::Device) || isLibrary(Method) ||
      !Method.hasTrivialBody() || Method.isVirtual())
    return false;
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Method);
  return !Constructor || none_of(Constructor->inits(), [](const auto *Member) {
    return Member->isWritten();
  });
}

/// An extended lambda is one that host code writes, and marks __device__.
static void describeClosure(ClassTemplateSpecializationDecl &Traits) {
  const CXXRecordDecl *Closure =
      Traits.getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
  if (!Closure || !Closure->isLambda())
    return;
  const DeclContext *Owner = Closure->getDeclContext();
  while (isLambdaCallOperator(Owner) &&
         !isMarkedForDevice(*cast<FunctionDecl>(Owner)))
    Owner = Owner->getParent()->getParent();
  const CXXMethodDecl &Call = *Closure->getLambdaCallOperator();
  const auto *Host = Call.getAttr<CUDAHostAttr>();
  const auto *Written = dyn_cast<FunctionDecl>(Owner);
  if (!Written || !runsOn(*Written, Side::Host) || !isMarkedForDevice(Call))
    return;
  bool OnBoth = Host && !Host->isImplicit();
  bool HasReturnType = !Call.getDeclaredReturnType()->getContainedAutoType();
  for (Decl *Member : Traits.decls())
    if (auto *Answers = dyn_cast<EnumDecl>(Member))
      for (auto [Answer, Value] :
           zip(Answers->enumerators(),
               std::array{!OnBoth, OnBoth, !OnBoth && HasReturnType}))
        Answer->setInitVal(Traits.getASTContext(), APSInt(APInt(1, Value)));
}

void AstFixups::afterClass(CXXRecordDecl &Class) {
  if (auto *Traits = dyn_cast<ClassTemplateSpecializationDecl>(&Class);
      Traits && Traits->getName() == "__closure")
    describeClosure(*Traits);
  // libstdc++ finds std::invoke_result by the signatures of host functions.
  if (Class.getIdentifier() && Class.getName().starts_with("__result_of_"))
    for (Decl *Member : Class.noload_decls())
      if (FunctionDecl *Probe = Member->getAsFunction())
        Probe->setImplicit();
  // nvcc ignores __host__ and __device__ on "= default", and does not call the
  // empty constructor of a __shared__ variable.
  for (CXXMethodDecl *Method : Class.methods()) {
    bool IsOneSided =
        Method->hasAttr<CUDAHostAttr>() != Method->hasAttr<CUDADeviceAttr>();
    if (!(IsOneSided && Method->isExplicitlyDefaulted()) &&
        !isEmptyOnHost(*Method))
      continue;
    if (!Method->hasAttr<CUDADeviceAttr>())
      Method->addAttr(CUDADeviceAttr::CreateImplicit(Semantics.Context));
    if (!Method->hasAttr<CUDAHostAttr>())
      Method->addAttr(CUDAHostAttr::CreateImplicit(Semantics.Context));
  }
}

/// nvcc only warns of a jump past the initialiser of a plain variable.
static bool hasOnlyPlainVariables(const FunctionDecl &F) {
  return none_of(F.noload_decls(), [&](const Decl *D) {
    const auto *Variable = dyn_cast<VarDecl>(D);
    return Variable && !isa<ParmVarDecl>(D) &&
           (Variable->getType().isDestructedType() ||
            Variable->getType()->isVariablyModifiedType());
  });
}

bool AstFixups::tolerate(const Diagnostic &Error) {
  FunctionDecl *Current = Semantics.getCurFunctionDecl(/*AllowLambda=*/true);
  switch (unsigned Id = Error.getID()) {
  case diag::err_shared_var_init:
    return replaceSharedVariable(Error.getLocation());
  case diag::err_ref_bad_target:
    // Clang keeps the name of a variable, but drops that of a function.
    return Error.getArgKind(1) == DiagnosticsEngine::ak_sint &&
           Error.getArgSInt(1) == 1;
  case diag::err_asm_invalid_input_constraint:
    return Current && Error.getArgStdStr(0) == "C" &&
           tolerateDeferred(diag::err_asm_invalid_escape, *Current);
  case diag::err_asm_invalid_escape:
    return Current && tolerateDeferred(Id, *Current);
  case diag::err_typename_missing:
    // Clang recovers while it parses a template, but not while it instantiates.
    return !Semantics.inTemplateInstantiation();
  case diag::err_asm_invalid_operand_number:
    // nvcc looks at a template's assembly only where it is instantiated.
    return Semantics.CurContext->isDependentContext();
  case diag::err_embedded_directive:
    // Clang drops a directive among a macro's arguments. A pragma is not
    // needed.
    return Error.getArgStdStr(0) == "pragma";
  case diag::err_goto_into_protected_scope:
  case diag::err_switch_into_protected_scope:
    return Current && hasOnlyPlainVariables(*Current);
  default:
    return isRecoveredFrom(Id);
  }
}

bool AstFixups::tolerateDeferred(unsigned Id, FunctionDecl &F) {
  if (Id == diag::err_asm_invalid_escape) {
    WithLooseAssembly.insert(&F);
    return true;
  }
  // nvcc only warns when a __host__ __device__ function calls across sides.
  return Id == diag::err_ref_bad_target || isRecoveredFrom(Id);
}

void AstFixups::finish(const Definitions &Defined) {
  for (FunctionDecl *F : WithLooseAssembly.takeVector())
    anyStatement(F->getBody(), [&](Stmt &S) {
      if (auto *Asm = dyn_cast<GCCAsmStmt>(&S))
        fixInlineAssembly(*Asm, Semantics.Context);
      return false;
    });
  // Statements still declare the old variables. As externs they give no code.
  for (VarDecl *Old : ReplacedVariables) {
    Old->setInit(nullptr);
    Old->setStorageClass(SC_Extern);
    Old->setInvalidDecl(false);
  }
  for (FunctionDecl *F : MadeInline)
    for (FunctionDecl *Redeclaration : F->redecls())
      Redeclaration->setImplicitlyInline(false);
  for (FunctionDecl *F : Defined.Functions)
    if (F->isImplicit() && isLenient(*F))
      F->setImplicit(false);
}

} // namespace cohort
