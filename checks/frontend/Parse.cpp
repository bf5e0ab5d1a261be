// One parse, to IR.
#include "checks/frontend/Emit.h"
#include "checks/frontend/Origin.h"
#include "checks/frontend/ParseAction.h"
#include "checks/frontend/PlausibleArguments.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"
#include "llvm/Support/TimeProfiler.h"

using namespace clang;
using namespace llvm;

namespace cohort {
namespace {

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

SideResult compile(const ParseRequest &Request, LLVMContext &Context) {
  TimeTraceScope Timer(
      "Parse", Request.Options.getLangOpts().CUDAIsDevice ? "device" : "host");
  CompileAction Action(Request, Context);
  Action.run();
  return Action.takeResult();
}

} // namespace cohort
