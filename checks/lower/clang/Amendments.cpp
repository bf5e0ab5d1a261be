#include "checks/lower/clang/Amendments.h"
#include "checks/lower/clang/Origin.h"
#include "checks/lower/clang/SourceFiles.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace clang;
using namespace llvm;

namespace cohort {
namespace {

/// The file that a place is written in.
struct Written {
  Written(SourceLocation Loc, const SourceManager &Sources) {
    auto [File, At] = Sources.getDecomposedSpellingLoc(Loc);
    if (OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File)) {
      Path = Entry->getName().str();
      Text = Sources.getBufferData(File);
      Offset = At;
    }
  }

  std::string Path;
  StringRef Text;
  size_t Offset = 0;
};

enum Target : uint8_t { Host = 1, Device = 2, Global = 4 };

} // namespace

/// Visual Studio's formatter turns a launch into "kernel << <grid, block >> >".
static void joinChevrons(const Written &Error, Amendments &Wanted) {
  if (!Error.Text.substr(Error.Offset).starts_with("<") ||
      !Error.Text.take_front(Error.Offset).rtrim().ends_with("<<"))
    return;
  auto Join = [&](StringRef Spread, StringRef Joined) {
    std::string Text = Spread.str();
    erase(Text, Joined.front());
    Wanted.Edits[Error.Path][Spread.data() - Error.Text.data()] = {
        Spread.size(), Joined.str() + Text};
  };
  static const Regex Close("(>[[:space:]]*>[[:space:]]*>)[[:space:]]*\\(");
  size_t Open = Error.Text.take_front(Error.Offset).rfind("<<");
  SmallVector<StringRef, 2> Found;
  if (!Close.match(Error.Text.substr(Error.Offset), &Found))
    return;
  Join(Error.Text.slice(Open, Error.Offset + 1), "<<<");
  Join(Found[1], ">>>");
}

/// nvcc preprocesses twice, so a macro can expand to a #pragma.
static void dropPragma(const Written &Error, Amendments &Wanted) {
  StringRef Line = Error.Text.substr(Error.Offset).take_until([](char C) {
    return C == '\r' || C == '\n' || C == '/';
  });
  if (StringRef Rest = Line;
      Rest.consume_front("#") && Rest.ltrim().starts_with("pragma"))
    Wanted.Edits[Error.Path][Error.Offset] = {Line.size(),
                                              std::string(Line.size(), ' ')};
}

/// GCC takes "int a[n] = {0}", which Clang refuses.
static void dropZeroInitialiser(const Written &Error, Amendments &Wanted) {
  static const Regex Zero("^[^;{=]*(=? *\\{ *(0|0\\.0?f?|false)? *\\})");
  SmallVector<StringRef, 2> Found;
  if (Zero.match(Error.Text.substr(Error.Offset, 200), &Found))
    Wanted.Edits[Error.Path][Found[1].data() - Error.Text.data()] = {
        Found[1].size(), std::string(Found[1].size(), ' ')};
}

/// nvcc needs no commas between the operands of inline assembly.
static void separateOperands(const Written &Error, Amendments &Wanted) {
  static const Regex Operand("^\"[=+]?[a-zA-Z]\"[[:space:]]*\\(");
  StringRef Text = Error.Text;
  for (size_t At = Error.Offset; At < Text.size() && Text[At] != ';'; ++At) {
    StringRef Before = Text.take_front(At).rtrim(" \t\r\n\\");
    if (Text[At] == '"' && Before.ends_with(")") &&
        Operand.match(Text.substr(At, 80)))
      Wanted.Edits[Error.Path][Before.size()] = {
          Text[Before.size()] == ' ' ? 1U : 0U, ","};
  }
}

/// Every token keeps its line and column.
static void insertBefore(SourceLocation Token, std::string Text,
                         const SourceManager &Sources, Amendments &Wanted) {
  Written Place(Token, Sources);
  if (Place.Path.empty())
    return;
  if (Token.isFileID()) {
    PresumedLoc Shown = Sources.getPresumedLoc(Token);
    Text += formatv("\n#line {0}\n", Shown.getLine());
    Text.append(Shown.getColumn() - 1, ' ');
  }
  Wanted.Edits[Place.Path][Place.Offset] = {0, Text};
}

/// nvcc takes "T::f<N>(x)" and "a.f<N>(x)" for calls with no "template".
static void addTemplateKeyword(SourceLocation Start,
                               const SourceManager &Sources,
                               Amendments &Wanted) {
  static const Regex Call(
      "^[^;(]*(::|\\.|->) *([A-Za-z_][A-Za-z0-9_]* *<[^;(]*> *\\()");
  Start = Sources.getSpellingLoc(Start);
  Written Error(Start, Sources);
  // The error may be at the name itself, and so after what precedes it.
  size_t From = Error.Offset - std::min<size_t>(Error.Offset, 2);
  StringRef Text = Error.Text.substr(From, 400);
  if (SmallVector<StringRef, 3> Found; Call.match(Text, &Found))
    insertBefore(Start.getLocWithOffset(Found[2].data() - Error.Text.data() -
                                        Error.Offset),
                 "template ", Sources, Wanted);
}

/// nvcc finds the copy assignment for "x = {}" where there are others too.
static void nameAssignedType(const Diagnostic &Error, Amendments &Wanted) {
  static const Regex Empty("^= *\\{ *\\}");
  const SourceManager &Sources = Error.getSourceManager();
  Written Sign(Error.getLocation(), Sources);
  StringRef Text = Sign.Text.substr(Sign.Offset, 40);
  if (!Empty.match(Text) ||
      Error.getArgKind(1) != DiagnosticsEngine::ak_qualtype)
    return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto *Opaque = reinterpret_cast<const void *>(Error.getRawArg(1));
  QualType Type = QualType::getFromOpaquePtr(Opaque);
  if (const RecordDecl *Class = Type->getAsRecordDecl();
      Class && !isa<ClassTemplateSpecializationDecl>(Class))
    insertBefore(Error.getLocation().getLocWithOffset(Text.find('{')),
                 plainName(*Class), Sources, Wanted);
}

void Amendments::consider(const Diagnostic &Info, const FunctionDecl *Within) {
  switch (Info.getID()) {
  case diag::err_expected_expression:
    joinChevrons({Info.getLocation(), Info.getSourceManager()}, *this);
    dropPragma({Info.getLocation(), Info.getSourceManager()}, *this);
    break;
  case diag::err_expected:
    separateOperands({Info.getLocation(), Info.getSourceManager()}, *this);
    break;
  case diag::err_variable_object_no_init:
    dropZeroInitialiser({Info.getLocation(), Info.getSourceManager()}, *this);
    break;
  case diag::err_typename_missing:
    insertBefore(Info.getLocation(), "typename ", Info.getSourceManager(),
                 *this);
    break;
  case diag::err_ovl_unresolvable:
  case diag::err_bound_member_function:
    addTemplateKeyword(Info.getLocation(), Info.getSourceManager(), *this);
    break;
  case diag::err_ovl_ambiguous_oper_binary:
    nameAssignedType(Info, *this);
    break;
  case diag::err_ref_bad_target:
  case diag::note_ovl_candidate_bad_target:
    if (Within)
      Lenient.insert(placeOf(Within->getLocation(), Info.getSourceManager()));
    break;
  default:
    break;
  }
}

static unsigned writtenTargets(const FunctionDecl &F) {
  auto Has = [](const Attr *Mark) { return Mark && !Mark->isImplicit(); };
  return (Has(F.getAttr<CUDAHostAttr>()) ? Host : 0) |
         (Has(F.getAttr<CUDADeviceAttr>()) ? Device : 0) |
         (Has(F.getAttr<CUDAGlobalAttr>()) ? Global : 0);
}

static void addTargets(const FunctionDecl &F, unsigned Targets,
                       Amendments &Wanted) {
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
                 Sources, Wanted);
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

void Amendments::reconcile(const FunctionDecl &F) {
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

void Amendments::applyEdits(LowerJob &Job) const {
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
