#include "checks/frontend/Templates.h"
#include "checks/frontend/Definitions.h"
#include "checks/frontend/Origin.h"
#include "checks/frontend/RawTokens.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace llvm;

namespace cohort {

/// Goes by the names and the inline PTX in its text. A template's calls are not
/// resolved, and loading its body from a precompiled header would be slow.
static bool appearsToSync(const FunctionDecl &F) {
  const ASTContext &Context = F.getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  bool Found = false;
  forEachRawToken(Sources.getExpansionLoc(F.getLocation()),
                  Sources.getExpansionRange(F.getEndLoc()).getEnd(), Context,
                  [&](const Token &Next) {
                    StringRef Text(Sources.getCharacterData(Next.getLocation()),
                                   Next.getLength());
                    Found = Text.contains_insensitive("sync") ||
                            Text.contains_insensitive("barrier") ||
                            Text.contains("bar.");
                    return !Found;
                  });
  return Found;
}

static bool isBesideMainFile(const SourceLoc &Loc, const FunctionDecl &F) {
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  SourceLoc Main =
      placeOf(Sources.getLocForStartOfFile(Sources.getMainFileID()), Sources);
  return StringRef(Loc.File).starts_with(
      (sys::path::parent_path(Main.File) + "/").str());
}

TemplateSurvey surveyTemplates(const Definitions &Defined,
                               std::vector<const FunctionDecl *> &Unused) {
  // A copy, since looking at a function can load further ones into the list.
  std::vector<FunctionDecl *> Functions(Defined.Functions.begin(),
                                        Defined.Functions.end());
  SmallPtrSet<const FunctionDecl *, 32> Patterns;
  for (const FunctionDecl *F : Functions)
    if (const FunctionDecl *Pattern = F->getTemplateInstantiationPattern())
      Patterns.insert(Pattern->getCanonicalDecl());

  TemplateSurvey Survey;
  for (const FunctionDecl *F : Functions) {
    if (!isMarkedForDevice(*F) || isLibrary(*F))
      continue;
    std::string Kernel = kernelNameOf(*F);
    if (!Kernel.empty())
      Survey.Kernels.push_back(Kernel);
    if (!F->isTemplated())
      continue;
    SourceLoc Loc =
        placeOf(F->getLocation(), F->getASTContext().getSourceManager());
    if (Patterns.contains(F->getCanonicalDecl())) {
      Survey.Instantiated.push_back(std::move(Loc));
      continue;
    }
    if (!Kernel.empty() && F->getDescribedFunctionTemplate() &&
        F->getASTContext().getSourceManager().isInMainFile(F->getLocation()))
      Unused.push_back(F);
    // Elsewhere, an unused helper is most likely another project's.
    if (!Kernel.empty() || (isBesideMainFile(Loc, *F) && appearsToSync(*F)))
      Survey.Gaps.push_back(
          {GapReason::Uninstantiated, std::move(Loc), Kernel,
           "the template '" + plainName(*F) + "' is never instantiated; " +
               (Kernel.empty() ? "check a kernel that calls it"
                               : "state a launch of it with --launch")});
  }
  // The list's order depends on what was precompiled.
  sort(Survey.Instantiated);
  return Survey;
}

} // namespace cohort
