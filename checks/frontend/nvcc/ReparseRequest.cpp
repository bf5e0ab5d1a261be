#include "checks/frontend/nvcc/ReparseRequest.h"
#include "checks/frontend/Origin.h"
#include "checks/frontend/SourceFiles.h"
#include "checks/frontend/nvcc/SourceRewrites.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace cohort {
namespace {

enum Target : uint8_t { Host = 1, Device = 2, Global = 4 };

} // namespace

void ReparseRequest::consider(const Diagnostic &Info,
                              const FunctionDecl *Within) {
  unsigned Id = Info.getID();
  if (Within && (Id == diag::err_ref_bad_target ||
                 Id == diag::note_ovl_candidate_bad_target))
    Lenient.insert(placeOf(Within->getLocation(), Info.getSourceManager()));
  UnknownReferences |=
      Id == diag::note_constexpr_function_param_value_unknown ||
      Id == diag::note_constexpr_var_init_non_constant ||
      Id == diag::note_constexpr_this;
  requestRewrite(Info, *this);
}

static unsigned writtenTargets(const FunctionDecl &F) {
  auto Has = [](const Attr *Mark) { return Mark && !Mark->isImplicit(); };
  return (Has(F.getAttr<CUDAHostAttr>()) ? Host : 0) |
         (Has(F.getAttr<CUDADeviceAttr>()) ? Device : 0) |
         (Has(F.getAttr<CUDAGlobalAttr>()) ? Global : 0);
}

static void addTargets(const FunctionDecl &F, unsigned Targets,
                       ReparseRequest &Reparse) {
  Targets &= ~writtenTargets(F);
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  SourceLocation Start = F.getInnerLocStart();
  // The first token may come from a macro that other declarations use too.
  while (Start.isMacroID() &&
         Sources.getFileID(Start) != Sources.getFileID(F.getLocation()) &&
         Sources.isAtStartOfImmediateMacroExpansion(Start))
    Start = Sources.getImmediateExpansionRange(Start).getBegin();
  if (F.getLocation().isFileID())
    Start = Sources.getExpansionLoc(Start);
  if (Targets && !isLibrary(F))
    insertBefore(Start,
                 formatv("__attribute__(({0},{1},{2})) ",
                         Targets & Host ? "host" : "",
                         Targets & Device ? "device" : "",
                         Targets & Global ? "global" : ""),
                 Sources, Reparse);
}

/// The earlier declaration that nvcc would take \p F to repeat or specialise.
static const FunctionDecl *findCounterpart(const FunctionDecl &F) {
  const FunctionDecl *Template = nullptr;
  for (const NamedDecl *Found :
       F.getDeclContext()->getRedeclContext()->lookup(F.getDeclName())) {
    const FunctionDecl *Other = Found->getAsFunction();
    if (!Other || Other->isInvalidDecl() ||
        Other->getCanonicalDecl() == F.getCanonicalDecl() ||
        writtenTargets(*Other) == writtenTargets(F))
      continue;
    if (!Other->isDefined() &&
        F.getASTContext().hasSameFunctionTypeIgnoringExceptionSpec(
            Other->getType(), F.getType()))
      return Other;
    if (!Template && isa<FunctionTemplateDecl>(Found) &&
        Other->getNumParams() == F.getNumParams())
      Template = Other;
  }
  return F.isInvalidDecl() ? Template : nullptr;
}

void ReparseRequest::reconcile(const FunctionDecl &F) {
  // Clang refuses the pair, unless one is for the device and one for the host.
  if (!F.isInvalidDecl() && (writtenTargets(F) != 0 || F.isCXXClassMember() ||
                             F.isTemplateInstantiation() || isLibrary(F)))
    return;
  const FunctionDecl *Other = findCounterpart(F);
  if (!Other || (!F.isInvalidDecl() && isLibrary(*Other)))
    return;
  unsigned Targets = writtenTargets(F) | writtenTargets(*Other);
  if (Targets & Global)
    Targets = Global;
  addTargets(F, Targets, *this);
  for (const FunctionDecl *Earlier : Other->redecls())
    addTargets(*Earlier, Targets, *this);
}

void ReparseRequest::applyEdits(LowerJob &Job) const {
  Job.Compile.UnknownReferences |= UnknownReferences;
  for (const auto &[Path, Changes] : Edits) {
    auto Buffer = SourceFiles(Job).getBufferForFile(Path);
    if (!Buffer)
      continue;
    std::string Text = (*Buffer)->getBuffer().str();
    for (const auto &[Offset, Change] : reverse(Changes))
      if (Offset <= Text.size())
        Text.replace(Offset, Change.Length, Change.Text);
    Job.Overlays.push_back({Path, std::move(Text)});
  }
}

} // namespace cohort
