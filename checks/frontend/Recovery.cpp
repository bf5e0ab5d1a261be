#include "checks/frontend/Recovery.h"
#include "checks/frontend/Origin.h"
#include "clang/AST/ASTLambda.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace llvm;

namespace cohort {

/// The mark is an attribute so that it survives in a precompiled header.
static constexpr llvm::StringLiteral BrokenMark = "cohort.broken:";
/// One mistake can cause thousands of errors. The last one listed says if there
/// are more.
static constexpr size_t MaxNotes = 50;
static constexpr llvm::StringLiteral UsesBrokenCode =
    "it uses a declaration that did not compile";

std::optional<Failure> whyBroken(const FunctionDecl &F) {
  for (const FunctionDecl *Redeclaration : F.redecls())
    for (const auto *Mark : Redeclaration->specific_attrs<AnnotateAttr>())
      if (StringRef Text = Mark->getAnnotation();
          Text.consume_front(BrokenMark))
        return Failure{Mark->getLocation(), Text.str()};
  return std::nullopt;
}

std::string skipMessage(const FunctionDecl &F, StringRef Reason) {
  return formatv("'{0}' was not analysed: {1}", plainName(F), Reason);
}

/// A template keeps its body, so that instantiations of it come to light.
static void dropBody(FunctionDecl &F, const Failure &Cause) {
  if (!F.isTemplated()) {
    F.setBody(nullptr);
    F.setWillHaveBody(false);
  }
  F.addAttr(AnnotateAttr::CreateImplicit(F.getASTContext(),
                                         (BrokenMark + Cause.Reason).str(),
                                         nullptr, 0, Cause.Loc));
}

void Recovery::attach(Sema &S, const std::set<SourceLoc> &Lenient) {
  Semantics = &S;
  Fixups.emplace(S, Lenient);
}

/// An error in a library is shown where the user's code instantiates it.
void Recovery::skip(SourceLocation Loc, const std::string &Message,
                    const std::string &Kernel) {
  if (Skipped.size() >= MaxNotes)
    return;
  if (!Semantics) {
    Skipped.push_back({GapReason::NotParsed, {}, Kernel, Message});
    return;
  }
  const SourceManager &Sources = Semantics->getSourceManager();
  Gap Skip{GapReason::NotParsed, placeOf(Loc, Sources), Kernel, Message};
  if (Loc.isValid() && Sources.isInSystemHeader(Loc))
    for (const auto &Step : reverse(Semantics->CodeSynthesisContexts)) {
      SourceLocation Use = Step.PointOfInstantiation;
      if (Use.isInvalid() || Sources.isInSystemHeader(Use))
        continue;
      Skip.Message += formatv(" (at {0}:{1})", Skip.Loc.File, Skip.Loc.Line);
      Skip.Loc = placeOf(Use, Sources);
      break;
    }
  if (none_of(Skipped, [&](const Gap &G) { return G.Loc == Skip.Loc; }))
    Skipped.push_back(std::move(Skip));
}

void Recovery::noteMissingInclude(SourceLocation Loc, StringRef Name) {
  SawError = SawMissingInclude = true;
  skip(Loc,
       formatv("the header '{0}' was not found, so it was left out", Name));
}

static bool wasDeferred(const Sema &S, const Diagnostic &Info) {
  return any_of(S.DeviceDeferredDiags, [&](const auto &OfFunction) {
    return any_of(OfFunction.second, [&](const PartialDiagnosticAt &Put) {
      return Put.first == Info.getLocation() &&
             Put.second.getDiagID() == Info.getID();
    });
  });
}

void Recovery::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                const Diagnostic &Info) {
  if (Level == DiagnosticsEngine::Note && HasFailed)
    Reparse.consider(Info, Failing);
  if (Level < DiagnosticsEngine::Error)
    return;
  HasFailed = false;
  SmallVector<FunctionDecl *, 2> Enclosing;
  if (Semantics) {
    for (DeclContext *Scope = Semantics->CurContext; Scope;
         Scope = Scope->getLexicalParent())
      if (auto *F = dyn_cast<FunctionDecl>(Scope))
        Enclosing.push_back(F);
    if (Enclosing.empty() && wasDeferred(*Semantics, Info))
      return;
    if (Fixups->tolerate(Info))
      return;
    HasFailed = true;
    Failing = Enclosing.empty() ? nullptr : Enclosing.front();
    Reparse.consider(Info, Failing);
  }

  SawError = true;
  SmallString<256> Reason;
  Info.FormatDiagnostic(Reason);
  if (Enclosing.empty()) {
    skip(Info.getLocation(), ("a declaration was left out: " + Reason).str());
    return;
  }
  bool IsNew = false;
  for (FunctionDecl *F : Enclosing)
    IsNew =
        Broken.insert({F, {Info.getLocation(), std::string(Reason)}}).second;
  // A semantic error matters only if its template is instantiated, or its
  // library function is called. A syntax error always matters, because the
  // parser may skip other code after it.
  FunctionDecl &Outermost = *Enclosing.back();
  bool MayBeUnused =
      Outermost.isTemplated() ||
      (isLibrary(Outermost) && !Outermost.isTemplateInstantiation());
  if (MayBeUnused && Info.getID() >= diag::DIAG_START_SEMA)
    return;
  // The device side reports on its own functions. It also reports on the
  // host's, since they instantiate kernels.
  if (IsNew && (sideOf(Semantics->Context) == Side::Device ||
                runsOn(Outermost, Side::Host)))
    skip(Info.getLocation(), skipMessage(Outermost, Reason),
         kernelNameOf(Outermost));
}

/// Clang defers some errors until a function is used on this side. Marking the
/// function as broken has the same effect: it is reported only if it is used.
void Recovery::dropDeferredErrors() {
  DiagnosticsEngine &Engine = Semantics->getDiagnostics();
  for (auto &[Function, Errors] : Semantics->DeviceDeferredDiags) {
    auto *F = const_cast<FunctionDecl *>(Function->getDefinition());
    if (!F)
      continue;
    for (const auto &[Loc, Put] : Errors) {
      unsigned Id = Put.getDiagID();
      if (Engine.getDiagnosticIDs()->isNote(Id) ||
          Engine.getDiagnosticLevel(Id, Loc) < DiagnosticsEngine::Error ||
          Fixups->tolerateDeferred(Id, *F))
        continue;
      SmallString<256> Reason;
      Put.EmitToString(Engine, Reason);
      Broken.insert({F, {Loc, std::string(Reason)}});
    }
  }
}

static bool isInvalid(QualType Type) {
  if (Type.isNull())
    return false;
  if (Type->containsErrors())
    return true;
  const clang::Type *Base = Type.getTypePtr();
  while (Base->isArrayType() || !Base->getPointeeType().isNull())
    Base = Base->isArrayType() ? Base->getArrayElementTypeNoTypeQual()
                               : Base->getPointeeType().getTypePtr();
  const TagDecl *Tag = Base->getAsTagDecl();
  return Tag && Tag->isInvalidDecl();
}

static bool isInvalid(const Decl &D) {
  if (const auto *Variable = dyn_cast<VarDecl>(&D))
    if (const Expr *Init = Variable->getInit(); Init && Init->containsErrors())
      return true;
  // A function whose body could not be instantiated can still be called.
  if (const auto *F = dyn_cast<FunctionDecl>(&D))
    return F->getReturnType()->isUndeducedType() ||
           isInvalid(F->getReturnType()) ||
           any_of(F->parameters(), [](const Decl *P) { return isInvalid(*P); });
  const auto *Value = dyn_cast<ValueDecl>(&D);
  return D.isInvalidDecl() || (Value && isInvalid(Value->getType()));
}

static bool holdsError(Stmt &S);

static bool holdsError(const FunctionDecl &F) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&F))
    for (const CXXCtorInitializer *Member : Constructor->inits())
      if (anyStatement(Member->getInit(),
                       [](Stmt &S) { return holdsError(S); }))
        return true;
  return F.isInvalidDecl() || isInvalid(F) ||
         anyStatement(F.getBody(), [](Stmt &S) { return holdsError(S); });
}

static bool holdsError(Stmt &S) {
  if (const auto *Declarations = dyn_cast<DeclStmt>(&S))
    return any_of(Declarations->decls(), [](Decl *D) { return isInvalid(*D); });
  const auto *E = dyn_cast<Expr>(&S);
  if (!E)
    return false;
  if (E->containsErrors() || isInvalid(E->getType()))
    return true;
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    return isInvalid(*Name->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return isInvalid(*Member->getMemberDecl());
  // Implicit constructors are not in Definitions, so look into them here.
  const auto *Construction = dyn_cast<CXXConstructExpr>(E);
  return Construction && Construction->getConstructor()->isDefaulted() &&
         holdsError(*Construction->getConstructor());
}

/// Clang says nothing when code uses a declaration that had an error.
void Recovery::dropUsersOfBrokenCode(Definitions &Defined) {
  Side Which = sideOf(Semantics->Context);
  // Looking at a body can load further functions, and lengthen the list.
  for (size_t Index = 0; Index < Defined.Functions.size(); ++Index) {
    FunctionDecl *F = Defined.Functions[Index];
    if (F->isTemplated() || Broken.contains(F))
      continue;
    FunctionDecl *Pattern = F->getTemplateInstantiationPattern();
    Failure Cause = Broken.lookup(Pattern);
    if (Pattern && Pattern->isFromASTFile())
      Cause = whyBroken(*Pattern).value_or(Cause);
    bool IsOwn = !Cause.Reason.empty();
    if (!IsOwn && !holdsError(*F))
      continue;
    if (!IsOwn)
      Cause = {F->getLocation(), UsesBrokenCode.str()};
    // A host function matters on the device side too: see HandleDiagnostic.
    if ((Which == Side::Device || runsOn(*F, Which)) &&
        (IsOwn || (!isLibrary(*F) && !F->isInvalidDecl())))
      skip(Cause.Loc, skipMessage(*F, Cause.Reason), kernelNameOf(*F));
    Broken.insert({F, Cause});
  }
  auto Variables = Defined.Variables.takeVector();
  for (VarDecl *Variable : Variables)
    if (!isInvalid(*Variable) &&
        !anyStatement(Variable->getInit(),
                      [](Stmt &S) { return holdsError(S); }))
      Defined.Variables.insert(Variable);
  Defined.VTables.remove_if([](CXXRecordDecl *D) { return isInvalid(*D); });
}

void Recovery::dropBrokenCode(Definitions &Defined) {
  dropDeferredErrors();
  Fixups->finish(Defined);
  for (size_t Index = 0; Index < Defined.Functions.size(); ++Index)
    if (!Defined.Functions[Index]->isFromASTFile())
      Reparse.reconcile(*Defined.Functions[Index]);
  // Clang may not have recovered from an error that was tolerated.
  if (SawError || any_of(Defined.Functions, [](const FunctionDecl *F) {
        return F->isInvalidDecl();
      }))
    dropUsersOfBrokenCode(Defined);
  for (auto &[F, Cause] :
       drop_begin(Broken, std::exchange(Dropped, Broken.size())))
    dropBody(*F, Cause);
  if (Skipped.size() >= MaxNotes)
    Skipped.back().Message += "; further errors are not listed";
}

} // namespace cohort
