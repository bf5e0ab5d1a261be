#include "checks/frontend/Emit.h"
#include "checks/frontend/Describe.h"
#include "checks/frontend/Origin.h"
#include "checks/frontend/Recovery.h"
#include "checks/model/IRInfo.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTDiagnostic.h"
#include "clang/AST/Attr.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/TimeProfiler.h"

using namespace clang;
using namespace llvm;

namespace cohort {
namespace {

/// Notes CodeGen's errors and hides them from it, or it would drop the module.
class CodeGenErrors final : public DiagnosticConsumer {
public:
  explicit CodeGenErrors(std::vector<Gap> &Skipped) : Skipped(Skipped) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error)
      return;
    const_cast<DiagnosticsEngine *>(Info.getDiags())->Reset(/*soft=*/true);
    // These errors matter only to a back end; the IR is complete.
    if (Info.getID() == diag::err_builtin_needs_feature ||
        Info.getID() == diag::err_function_needs_feature ||
        Info.getID() == diag::err_avx_calling_convention)
      return;
    SmallString<256> Message("this code was not analysed: ");
    Info.FormatDiagnostic(Message);
    Skipped.push_back({GapReason::NotParsed,
                       placeOf(Info.getLocation(), Info.getSourceManager()), "",
                       std::string(Message)});
  }

private:
  std::vector<Gap> &Skipped;
};

} // namespace

static GlobalDecl globalOf(const FunctionDecl &F) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F))
    return {Constructor, Ctor_Base};
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&F))
    return {Destructor, Dtor_Base};
  return {&F};
}

/// False if CodeGen has no use for the definition.
static bool prepare(Decl &D) {
  if (D.isInvalidDecl() || D.isTemplated())
    return false;
  auto *F = dyn_cast<FunctionDecl>(&D);
  if (!F)
    return true;
  ASTContext &Context = F->getASTContext();
  // A kernel's stub needs a body, but not the kernel's own.
  if (F->hasSkippedBody() && F->hasAttr<CUDAGlobalAttr>()) {
    F->setHasSkippedBody(false);
    F->setBody(CompoundStmt::Create(Context, {}, {}, F->getLocation(),
                                    F->getLocation()));
  }
  if (!F->doesThisDeclarationHaveABody())
    return false;
  // Without optimisation, CodeGen leaves out the body of an extern template.
  if (sideOf(Context) == Side::Device &&
      F->getTemplateSpecializationKind() ==
          TSK_ExplicitInstantiationDeclaration)
    F->addAttr(AlwaysInlineAttr::CreateImplicit(Context));
  return true;
}

static void generate(CodeGenerator &Generator, ASTContext &Context,
                     Definitions &Defined) {
  auto Submit = [&](Decl *D) {
    if (prepare(*D))
      Generator.HandleTopLevelDecl(DeclGroupRef(D));
  };
  Generator.Initialize(Context);
  // Copies, since what CodeGen loads lengthens the lists.
  auto Variables = to_vector(Defined.Variables);
  auto Functions = to_vector(Defined.Functions);
  Defined.Forward = Submit;
  for (VarDecl *Variable : Variables) {
    if (Variable->isStaticDataMember() && !Variable->isTemplated() &&
        !Variable->isInvalidDecl() && Variable->getMemberSpecializationInfo())
      Generator.HandleCXXStaticMemberVarInstantiation(Variable);
    else
      Submit(Variable);
  }
  for (FunctionDecl *F : Functions)
    Submit(F);
  for (CXXRecordDecl *Class : Defined.VTables)
    Generator.HandleVTable(Class);
  for (FunctionDecl *F : Functions)
    if (isRoot(*F) && (F->hasBody() || F->hasAttr<CUDAGlobalAttr>()))
      Generator.GetAddrOfGlobal(globalOf(*F), /*isForDefinition=*/false);
  Generator.HandleTranslationUnit(Context);
  Defined.Forward = nullptr;
}

static bool isConstObject(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Type.isConstQualified() &&
         (!Class || (Class->hasDefinition() && !Class->hasMutableFields()));
}

/// CodeGen makes just `this` and the references nonnull, so these pair up in
/// order, however the other parameters are passed.
static void markConstReferences(const FunctionDecl &Source, llvm::Function &F) {
  SmallVector<QualType> Referred;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Source);
      Method && Method->isImplicitObjectMemberFunction())
    Referred.push_back(Method->getFunctionObjectParameterType());
  for (const ParmVarDecl *Parameter : Source.parameters())
    if (Parameter->getType()->isReferenceType())
      Referred.push_back(Parameter->getType()->getPointeeType());
  SmallVector<unsigned> Positions;
  for (const llvm::Argument &Each : F.args())
    if (Each.hasAttribute(llvm::Attribute::NonNull))
      Positions.push_back(Each.getArgNo());
  if (Positions.size() != Referred.size())
    return;
  for (auto [Position, Type] : zip(Positions, Referred))
    if (isConstObject(Type))
      F.addParamAttr(Position,
                     llvm::Attribute::get(F.getContext(), ConstReference));
}

static void describeFunctions(CodeGenerator &Generator, ASTContext &Context,
                              const LowerJob &Job, std::vector<Gap> &Skipped) {
  bool OnDevice = sideOf(Context) == Side::Device;
  std::unique_ptr<MangleContext> Mangler = createKernelMangler(Context);
  Describer Descriptions(Job);
  std::vector<std::pair<SourceLoc, llvm::Function *>> Order;
  for (llvm::Function &F : *Generator.GetModule()) {
    F.removeFnAttr(llvm::Attribute::NoInline);
    F.removeFnAttr(llvm::Attribute::OptimizeNone);
    Order.emplace_back(SourceLoc(), &F);
    const auto *Source = dyn_cast_if_present<FunctionDecl>(
        Generator.GetDeclForMangledName(F.getName()));
    if (!Source)
      continue;
    FunctionInfo Info = Descriptions.describe(*Source);
    attachInfo(F, Info);
    if (!OnDevice)
      markConstReferences(*Source, F);
    Order.back().first = Info.Loc;

    if (Info.IsBroken) {
      Failure Cause = *whyBroken(*Source);
      std::string Message = skipMessage(*Source, Cause.Reason);
      if (none_of(Skipped, [&](const Gap &Skip) {
            return StringRef(Skip.Message).starts_with(Message);
          }))
        Skipped.push_back({GapReason::NotParsed,
                           placeOf(Cause.Loc, Context.getSourceManager()),
                           kernelNameOf(*Source), Message});
    }
    if (!Info.IsKernel)
      continue;
    F.setComdat(nullptr);
    if (OnDevice)
      F.setName(kernelSymbol(*Source, *Mangler));
    else
      F.addFnAttr("cohort.kernel", kernelSymbol(*Source, *Mangler));
    // CodeGen exports every kernel, for the CUDA runtime to find.
    if (!F.isDeclaration() && !Source->isExternallyVisible())
      F.setLinkage(GlobalValue::InternalLinkage);
  }

  // CodeGen's order depends on what was precompiled.
  llvm::sort(Order, [](const auto &A, const auto &B) {
    return A.first != B.first ? A.first < B.first
                              : A.second->getName() < B.second->getName();
  });
  auto &Functions = Generator.GetModule()->getFunctionList();
  for (const auto &[Loc, F] : Order)
    Functions.splice(Functions.end(), Functions, F->getIterator());
}

/// These lists would look like uses of the functions in them.
static void eraseBookkeeping(llvm::Module &IR) {
  for (StringRef Name :
       {"llvm.used", "llvm.compiler.used", "llvm.global.annotations",
        "__clang_gpu_used_external"})
    if (GlobalVariable *List = IR.getNamedGlobal(Name)) {
      List->removeDeadConstantUsers();
      if (List->use_empty())
        List->eraseFromParent();
    }
  for (GlobalVariable &Text : make_early_inc_range(IR.globals())) {
    Text.removeDeadConstantUsers();
    if (Text.getSection() == "llvm.metadata" && Text.use_empty())
      Text.eraseFromParent();
  }
  for (llvm::Function &F : IR)
    F.removeDeadConstantUsers();
}

std::unique_ptr<llvm::Module> emit(CompilerInstance &Compiler,
                                   Definitions &Defined, const LowerJob &Job,
                                   LLVMContext &Context,
                                   std::vector<Gap> &Skipped) {
  TimeTraceScope Timer("CodeGen");
  ASTContext &AST = Compiler.getASTContext();
  CodeGenErrors Errors(Skipped);
  DiagnosticOptions DiagOptions;
  DiagnosticsEngine Engine(DiagnosticIDs::create(), DiagOptions, &Errors,
                           /*ShouldOwnClient=*/false);
  Engine.setSourceManager(&Compiler.getSourceManager());
  Engine.SetArgToStringFn(&FormatASTNodeDiagnosticArgument, &AST);
  std::unique_ptr<CodeGenerator> Generator = CreateLLVMCodeGen(
      Engine, Job.Compile.File, &Compiler.getVirtualFileSystem(),
      Compiler.getHeaderSearchOpts(), Compiler.getPreprocessorOpts(),
      Compiler.getCodeGenOpts(), Context);

  generate(*Generator, AST, Defined);
  describeFunctions(*Generator, AST, Job, Skipped);
  std::unique_ptr<llvm::Module> IR = Generator->ReleaseModule();
  Generator.reset();
  eraseBookkeeping(*IR);
  return IR;
}

} // namespace cohort
