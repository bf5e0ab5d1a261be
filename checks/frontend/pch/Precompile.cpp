// One parse, to a precompiled header.
#include "checks/frontend/Origin.h"
#include "checks/frontend/ParseAction.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TimeProfiler.h"

using namespace clang;
using namespace llvm;

namespace cohort {
namespace {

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

} // namespace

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

std::string precompile(const ParseRequest &Request, PchManifest &Manifest) {
  TimeTraceScope Timer("Precompile");
  PrecompileAction Action(Request, Manifest);
  Action.run();
  return Action.takeResult();
}

} // namespace cohort
