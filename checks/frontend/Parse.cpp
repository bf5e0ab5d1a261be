#include "checks/frontend/Parse.h"
#include "checks/frontend/Emit.h"
#include "checks/frontend/Origin.h"
#include "checks/frontend/PlausibleArguments.h"
#include "checks/frontend/Recovery.h"
#include "checks/frontend/TypeTables.h"
#include "checks/frontend/Watcher.h"
#include "checks/frontend/nvcc/Preprocessing.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTReader.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TimeProfiler.h"

using namespace clang;
using namespace llvm;

namespace cohort {
namespace {

/// The points of a parse at which an action steps in.
class Milestones {
public:
  virtual ~Milestones() = default;

  /// False ends the parse.
  virtual bool afterDeclaration() { return true; }
  /// All text is read, and Clang is about to instantiate the function templates
  /// that were called.
  virtual void afterText() {}
  virtual void afterAll() = 0;
};

/// Clang's one question at that point goes to its external sources.
class EndOfText final : public ExternalSemaSource {
public:
  explicit EndOfText(Milestones &Listener) : Listener(Listener) {}

  void ReadPendingInstantiations(
      SmallVectorImpl<std::pair<ValueDecl *, SourceLocation>> &) override {
    Listener.afterText();
  }

private:
  Milestones &Listener;
};

class Recorder final : public SemaConsumer {
public:
  Recorder(const ParseRequest &Request, Definitions &Defined, Recovery &Errors,
           Milestones &Listener)
      : Request(Request), Defined(Defined), Errors(Errors), Listener(Listener) {
  }

  void InitializeSema(Sema &S) override {
    Errors.attach(S, Request.Lenient);
    S.addExternalSource(makeIntrusiveRefCnt<EndOfText>(Listener));
  }
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      Defined.add(D);
    return Listener.afterDeclaration();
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
  void HandleTranslationUnit(ASTContext &) override { Listener.afterAll(); }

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
  const ParseRequest &Request;
  Definitions &Defined;
  Recovery &Errors;
  Milestones &Listener;
};

/// Parses the file, drops what is broken, and calls finish.
class ParseAction : public ASTFrontendAction, private Milestones {
public:
  explicit ParseAction(const ParseRequest &Request) : Request(Request) {}

  void run();

protected:
  virtual void finish() = 0;

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    Milestones &Listener = *this;
    return std::make_unique<Recorder>(Request, Defined, Errors, Listener);
  }
  void ExecuteAction() override;

  const ParseRequest &Request;
  Definitions Defined;
  Recovery Errors;
  bool HasHiddenCode = false;
  std::vector<DirectiveUse> Directives;

  void afterAll() override;

private:
  void loadRoots();
};

class Writer final : public PCHGenerator {
public:
  using PCHGenerator::getWriter;
  using PCHGenerator::PCHGenerator;

  void HandleTranslationUnit(ASTContext &Context) override {
    if (IsWanted)
      PCHGenerator::HandleTranslationUnit(Context);
  }

  bool IsWanted = false;
};

class PrecompileAction final : public ParseAction {
public:
  PrecompileAction(const ParseRequest &Request, PchManifest &Manifest)
      : ParseAction(Request), Manifest(Manifest) {}

  std::string takeResult();

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override;
  void afterAll() override;
  void finish() override;
  void EndSourceFileAction() override;

  std::shared_ptr<PCHBuffer> Buffer = std::make_shared<PCHBuffer>();
  Writer *Output = nullptr;
  std::vector<const FunctionDecl *> Roots;
  PchManifest &Manifest;
};

class CompileAction final : public ParseAction {
public:
  CompileAction(const ParseRequest &Request, LLVMContext &Context)
      : ParseAction(Request), Context(Context) {}

  SideResult takeResult();

private:
  void ExecuteAction() override;
  bool afterDeclaration() override;
  void afterText() override;
  void finish() override;
  bool isPastRewrites();
  void askForReparse();
  void tryTemplates(ArrayRef<const FunctionDecl *> Patterns);

  LLVMContext &Context;
  SideResult Result;
  /// How many directives had been listed when Request.MayGoOn was last asked.
  size_t Checked = 0;
  bool IsAbandoned = false;
};

} // namespace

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

std::unique_ptr<ASTConsumer>
PrecompileAction::CreateASTConsumer(CompilerInstance &Compiler,
                                    StringRef File) {
  auto Generator = std::make_unique<Writer>(
      Compiler.getPreprocessor(), Compiler.getModuleCache(), /*OutputFile=*/"",
      /*isysroot=*/"", Buffer, Compiler.getCodeGenOpts(),
      Compiler.getFrontendOpts().ModuleFileExtensions,
      /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false);
  Output = Generator.get();
  if (Request.RecordsMacros)
    Manifest.Macros.start(Compiler.getPreprocessor());
  std::vector<std::unique_ptr<ASTConsumer>> Consumers;
  Consumers.push_back(ParseAction::CreateASTConsumer(Compiler, File));
  Consumers.push_back(std::move(Generator));
  return std::make_unique<MultiplexConsumer>(std::move(Consumers));
}

/// Clang would leave it to each later parse to instantiate the virtual
/// functions of all the classes that the header's code constructs.
void PrecompileAction::afterAll() {
  Sema &Semantics = getCompilerInstance().getSema();
  auto &Uses = Semantics.VTableUses;
  auto *Rest = std::stable_partition(Uses.begin(), Uses.end(), [](auto &Use) {
    return !isRootVTable(*Use.first);
  });
  SmallVector<Sema::VTableUse> ForLater(Rest, Uses.end());
  Uses.erase(Rest, Uses.end());
  if (!Uses.empty()) {
    SaveAndRestore FileScope(Semantics.TUScope, Semantics.getCurScope());
    while (Semantics.DefineUsedVTables())
      Semantics.PerformPendingInstantiations();
  }
  append_range(Uses, ForLater);
  ParseAction::afterAll();
}

void PrecompileAction::finish() {
  // A header that has errors or needs a rewrite is not precompiled, so that
  // each file reports or rewrites it. The prelude is kept despite errors: it
  // may clash with a newer toolkit in declarations that no file uses.
  if (Request.Layers.empty()
          ? Errors.SawMissingInclude
          : !Errors.Skipped.empty() || !Errors.Reparse.empty())
    return;
  Manifest.HasErrors = Errors.SawError;
  if (Request.RecordsMacros)
    Manifest.Macros.finish(getCompilerInstance().getPreprocessor());
  // Every later parse would load all these functions, only to find no errors.
  Sema &Semantics = getCompilerInstance().getSema();
  Semantics.DeclsToCheckForDeferredDiags.clear();
  // It would load these to warn that they are unused.
  auto &Unused = Semantics.UnusedFileScopedDecls;
  Unused.erase(Unused.begin(nullptr, /*LocalOnly=*/true), Unused.end());
  Semantics.UnusedLocalTypedefNameCandidates.clear();
  Output->IsWanted = true;
  // The writer would refuse to go on after an error.
  getCompilerInstance().getDiagnostics().Reset(/*soft=*/true);
  for (const FunctionDecl *F : std::vector<FunctionDecl *>(
           Defined.Functions.begin(), Defined.Functions.end())) {
    // surveyTemplates needs the templates and their instantiations.
    bool IsCounted = F->getASTContext().getLangOpts().CUDAIsDevice &&
                     isMarkedForDevice(*F) && !isLibrary(*F);
    if (!F->isFromASTFile() && (IsCounted || isRoot(*F)))
      Roots.push_back(F);
  }
}

void PrecompileAction::EndSourceFileAction() {
  if (!Buffer->IsComplete)
    return;
  for (const FunctionDecl *F : Roots)
    Manifest.Roots.push_back(Output->getWriter().getDeclID(F).getRawValue());
}

std::string PrecompileAction::takeResult() {
  for (const auto &[Path, Hash] : Request.Files->Read)
    Manifest.Inputs.push_back({Path, Hash});
  append_range(Manifest.Absent, Request.Files->Absent);
  Manifest.Directives = std::move(Directives);
  if (Buffer->IsComplete)
    return {Buffer->Data.begin(), Buffer->Data.end()};
  Manifest.Problem = "Clang could not precompile them";
  if (!Errors.Skipped.empty()) {
    const Gap &First = Errors.Skipped.front();
    Manifest.Problem =
        formatv("{0}:{1}: {2}", First.Loc.File, First.Loc.Line, First.Message);
  }
  return {};
}

void CompileAction::ExecuteAction() {
  // The predefined macros are set by now, so they keep the file's own standard.
  if (Request.Job.Compile.UnknownReferences)
    getCompilerInstance().getLangOpts().CPlusPlus23 = true;
  ParseAction::ExecuteAction();
}

/// Whether the parser has left each header that needs a rewrite.
bool CompileAction::isPastRewrites() {
  const PreprocessorLexer *Lexer =
      getCompilerInstance().getPreprocessor().getCurrentFileLexer();
  OptionalFileEntryRef File = Lexer ? Lexer->getFileEntry() : std::nullopt;
  const auto &Edits = Errors.Reparse.Edits;
  return !Edits.empty() && File && !Edits.count(File->getName().str());
}

bool CompileAction::afterDeclaration() {
  // To ask only when the list has doubled keeps the cost linear.
  if (Request.MayGoOn && Directives.size() > 2 * Checked) {
    Checked = Directives.size();
    IsAbandoned |= !Request.MayGoOn(Directives, /*IsWhole=*/false);
  }
  if (Request.IsFirstTry && isPastRewrites() && Result.Reparse.empty())
    askForReparse();
  return !IsAbandoned && Result.Reparse.empty();
}

void CompileAction::afterText() {
  IsAbandoned |=
      Request.MayGoOn && !Request.MayGoOn(Directives, /*IsWhole=*/true);
  if (IsAbandoned || (Request.MayReparse && !Errors.Reparse.Edits.empty()))
    getCompilerInstance().getSema().PendingInstantiations.clear();
}

/// Sets Result.Reparse if another parse is worth it.
void CompileAction::askForReparse() {
  ReparseRequest &Wanted = Errors.Reparse;
  Wanted.UnknownReferences &= !Request.Job.Compile.UnknownReferences;
  for (const SourceLoc &Granted : Request.Lenient)
    Wanted.Lenient.erase(Granted);
  // A rewrite always is. The other requests only avoid errors, so they are
  // worth one only if an error cost some code.
  if (Request.MayReparse && (!Wanted.Edits.empty() || !Errors.Skipped.empty()))
    Result.Reparse = Wanted;
}

/// The file's own IR is made by now, so arguments that do not compile cost it
/// nothing.
void CompileAction::tryTemplates(ArrayRef<const FunctionDecl *> Patterns) {
  Defined.Functions.remove_if(
      [](const FunctionDecl *F) { return F->hasAttr<CUDAGlobalAttr>(); });
  for (const FunctionDecl *Pattern : Patterns)
    if (auto Trial =
            instantiatePlausibly(*Pattern, getCompilerInstance().getSema()))
      Result.Tried.push_back(std::move(*Trial));
  if (Result.Tried.empty())
    return;
  Errors.dropBrokenCode(Defined);
  if (Request.MayReparse && !Errors.Reparse.Edits.empty()) {
    Result.Reparse.Edits = std::move(Errors.Reparse.Edits);
    return;
  }
  Result.Trials = emit(getCompilerInstance(), Defined, Request.Job, Context,
                       Errors.Skipped);
}

void CompileAction::finish() {
  askForReparse();
  if (IsAbandoned || !Result.Reparse.empty())
    return;
  // A precompiled header does not record whether a conditional left code out,
  // so assume that one of the user's did.
  Result.MayHaveHostCode =
      HasHiddenCode || Request.Layers.size() > 1 ||
      any_of(Defined.Functions,
             [](const FunctionDecl *F) {
               return runsOn(*F, Side::Host) && !isLibrary(*F);
             }) ||
      any_of(Defined.Variables, [](const VarDecl *Variable) {
        return Variable->hasInit() && !Variable->isConstexpr() &&
               !isLibrary(*Variable);
      });
  Result.Skipped = std::exchange(Errors.Skipped, {});
  std::vector<const FunctionDecl *> Unused;
  if (Request.Options.getLangOpts().CUDAIsDevice)
    Result.Templates = surveyTemplates(Defined, Unused);
  Result.IR = emit(getCompilerInstance(), Defined, Request.Job, Context,
                   Result.Skipped);
  if (Request.Job.IsEdited)
    Result.Links = findSideLinks(getCompilerInstance().getASTContext(), Defined,
                                 *Result.IR);
  if (!Unused.empty())
    tryTemplates(Unused);
}

SideResult CompileAction::takeResult() {
  if (IsAbandoned)
    return {};
  if (!Result.IR) {
    Result.Skipped = std::move(Errors.Skipped);
    Result.Skipped.push_back(
        {GapReason::NotParsed, {}, "", "Clang could not parse the file"});
  }
  return std::move(Result);
}

std::string precompile(const ParseRequest &Request, PchManifest &Manifest) {
  TimeTraceScope Timer("Precompile");
  PrecompileAction Action(Request, Manifest);
  Action.run();
  return Action.takeResult();
}

SideResult compile(const ParseRequest &Request, LLVMContext &Context) {
  TimeTraceScope Timer(
      "Parse", Request.Options.getLangOpts().CUDAIsDevice ? "device" : "host");
  CompileAction Action(Request, Context);
  Action.run();
  return Action.takeResult();
}

} // namespace cohort
