#include "checks/frontend/ParseAction.h"
#include "checks/frontend/Origin.h"
#include "checks/frontend/TypeTables.h"
#include "checks/frontend/Watcher.h"
#include "checks/frontend/nvcc/Preprocessing.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;
using namespace llvm;

namespace cohort {

/// Clang tells nobody when the text ends, but it asks its external sources for
/// more to instantiate.
class ParseAction::EndOfText final : public ExternalSemaSource {
public:
  explicit EndOfText(ParseAction &Action) : Action(Action) {}

  void ReadPendingInstantiations(
      SmallVectorImpl<std::pair<ValueDecl *, SourceLocation>> &) override {
    Action.afterText();
  }

private:
  ParseAction &Action;
};

class ParseAction::Recorder final : public SemaConsumer {
public:
  explicit Recorder(ParseAction &Action)
      : Action(Action), Defined(Action.Defined), Errors(Action.Errors) {}

  void InitializeSema(Sema &S) override {
    Errors.attach(S, Action.Request.Lenient);
    S.addExternalSource(makeIntrusiveRefCnt<EndOfText>(Action));
  }
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      Defined.add(D);
    return Action.afterDeclaration();
  }
  void HandleInlineFunctionDefinition(FunctionDecl *F) override {
    Defined.add(F);
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) override {
    Defined.add(Variable);
  }
  void HandleTagDeclDefinition(TagDecl *D) override {
    if (auto *Class = dyn_cast<CXXRecordDecl>(D))
      Errors.fixups().afterClass(*Class);
    growTypeTables(D->getASTContext());
  }
  void HandleVTable(CXXRecordDecl *Class) override {
    if (!Defined.Forward && isRootVTable(*Class))
      Defined.VTables.insert(Class);
  }
  void HandleTranslationUnit(ASTContext &) override { Action.afterAll(); }

  /// The host side skips device functions, whose instantiations are most of the
  /// work in a typical file. The device side must read host functions, because
  /// they instantiate kernels. It skips only a library's non-template ones.
  bool shouldSkipFunctionBody(Decl *D) override {
    FunctionDecl *F = D->getAsFunction();
    if (!F)
      return false;
    Side Which = sideOf(F->getASTContext());
    if (!runsOn(*F, Which) &&
        (!isDefaultConstructorOrDestructor(*F) || isLibrary(*F)) &&
        (Which == Side::Host || (!F->isTemplated() && isLibrary(*F))))
      return true;
    if (!F->isTemplated() && isBindingGlue(*F))
      return true;
    Errors.fixups().beforeBody(*F);
    return false;
  }

private:
  ParseAction &Action;
  Definitions &Defined;
  Recovery &Errors;
};

std::unique_ptr<ASTConsumer> ParseAction::CreateASTConsumer(CompilerInstance &,
                                                            StringRef) {
  return std::make_unique<Recorder>(*this);
}

static std::string pathOf(const Precompiled &Header) {
  return builtinPath(utohexstr(Header.Checksum) + ".pch");
}

void ParseAction::run() {
  auto Options = std::make_shared<CompilerInvocation>(Request.Options);
  FrontendOptions &Frontend = Options->getFrontendOpts();
  Frontend.Inputs = {
      FrontendInputFile(Request.MainFile, InputKind(Language::CUDA))};
  Frontend.SkipFunctionBodies = true; // Recorder decides which.
  Options->getCodeGenOpts().MainFileName = Request.MainFile.str();
  Options->getCodeGenOpts().DebugCompilationDir = Request.Job.Compile.Directory;
  for (const Precompiled &Header : Request.Layers) {
    Errors.SawError |= Header.Manifest.HasErrors;
    Request.Files->addScratch(pathOf(Header), Header.Bytes);
    Options->getPreprocessorOpts().ImplicitPCHInclude = pathOf(Header);
  }

  CompilerInstance Compiler(Options);
  Compiler.setVirtualFileSystem(Request.Files);
  Compiler.createDiagnostics(&Errors, /*ShouldOwnClient=*/false);
  Compiler.getDiagnostics().setFatalsAsError(true);
  Compiler.ExecuteAction(*this);
}

void ParseAction::ExecuteAction() {
  Preprocessor &PP = getCompilerInstance().getPreprocessor();
  surviveMissingIncludes(PP, Errors);
  ignoreLoopPragmas(PP);
  ignoreDiagnosticPragmas(PP);
  watchForHiddenCode(PP, HasHiddenCode);
  if (!Request.Layers.empty()) {
    PP.setPredefines(Request.Preface.str());
    if (Request.MayGoOn ||
        (getTranslationUnitKind() == TU_Prefix && !Request.RecordsMacros))
      listDirectives(PP, Request.ToolchainFolders, Directives);
    if (Request.Job.Compile.ForNvcc)
      poseAsNvcc(PP);
  }
  ASTFrontendAction::ExecuteAction();
}

void ParseAction::afterAll() {
  loadRoots();
  Errors.dropBrokenCode(Defined);
  finish();
  Errors.detach();
}

void ParseAction::loadRoots() {
  IntrusiveRefCntPtr<ASTReader> Reader = getCompilerInstance().getASTReader();
  for (const Precompiled &Header : Request.Layers) {
    serialization::ModuleFile &File =
        *Reader->getModuleManager().lookupByFileName(pathOf(Header));
    for (uint64_t Id : Header.Manifest.Roots)
      Defined.add(
          Reader->GetLocalDecl(File, LocalDeclID::get(*Reader, File, Id)));
  }
}

} // namespace cohort
