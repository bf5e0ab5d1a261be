#include "checks/frontend/PlausibleArguments.h"
#include "checks/frontend/Origin.h"
#include "checks/frontend/RawTokens.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/TemplateDeduction.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace cohort {

static constexpr size_t TrialCount = 4;
template <class T> using Choices = std::array<T, TrialCount>;
static constexpr Choices<unsigned> Sizes = {128, 32, 256, 512};
static constexpr Choices<unsigned> Counts = {4, 1, 64, 256};
static constexpr std::array<Choices<bool>, 2> Flags = {
    {{true, false, true, false}, {true, true, false, false}}};
/// With more, four trials say too little about the rest.
static constexpr unsigned MaxNumbers = 3;

namespace {

/// How a template's text uses names.
struct NameUses {
  explicit NameUses(const FunctionDecl &F);

  /// Those before a "::", which no element type can stand for.
  StringSet<> Scopes;
  /// Those in a statement about threads, shared memory or a type.
  StringSet<> Extents;
};

} // namespace

NameUses::NameUses(const FunctionDecl &F) {
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  SmallVector<StringRef> Statement;
  forEachRawToken(Sources.getExpansionLoc(F.getInnerLocStart()),
                  Sources.getExpansionRange(F.getEndLoc()).getEnd(),
                  F.getASTContext(), [&](const Token &Next) {
                    if (Next.is(tok::raw_identifier))
                      Statement.push_back(Next.getRawIdentifier());
                    else if (Next.is(tok::coloncolon) && !Statement.empty() &&
                             Statement.back().end() ==
                                 Sources.getCharacterData(Next.getLocation()))
                      Scopes.insert(Statement.back());
                    if (!Next.isOneOf(tok::semi, tok::l_brace))
                      return true;
                    for (StringRef Sign : {"__shared__", "__launch_bounds__",
                                           "threadIdx", "using", "typedef"})
                      if (is_contained(Statement, Sign))
                        Extents.insert_range(Statement);
                    Statement.clear();
                    return true;
                  });
}

/// Does nothing if the arguments do not fit the template's declaration.
static void instantiate(FunctionTemplateDecl &Template,
                        TemplateArgumentListInfo &Arguments, Sema &Semantics) {
  SourceLocation Loc = Template.getLocation();
  FunctionDecl *Kernel = nullptr;
  sema::TemplateDeductionInfo Info(Loc);
  if (Semantics.DeduceTemplateArguments(&Template, &Arguments, Kernel, Info,
                                        /*IsAddressOfFunction=*/true) ==
      TemplateDeductionResult::Success)
    Semantics.InstantiateFunctionDefinition(Loc, Kernel, /*Recursive=*/true,
                                            /*DefinitionRequired=*/false,
                                            /*AtEndOfTU=*/true);
}

std::optional<TemplateTrial> instantiatePlausibly(const FunctionDecl &Pattern,
                                                  Sema &Semantics) {
  ASTContext &Context = Semantics.Context;
  SourceLocation Loc = Pattern.getLocation();
  const Choices<QualType> Types = {Context.FloatTy, Context.IntTy,
                                   Context.DoubleTy, Context.FloatTy};
  Choices<TemplateArgumentListInfo> Lists;
  auto AddToEach = [&](function_ref<TemplateArgument(size_t)> Choose) {
    for (auto [Index, List] : enumerate(Lists))
      List.addArgument(
          Semantics.getTrivialTemplateArgumentLoc(Choose(Index), {}, Loc));
  };
  auto Number = [&](unsigned Value, QualType Type) {
    return TemplateArgument(Context, Context.MakeIntValue(Value, Type), Type);
  };

  NameUses Uses(Pattern);
  FunctionTemplateDecl &Template = *Pattern.getDescribedFunctionTemplate();
  const TemplateParameterList &Parameters = *Template.getTemplateParameters();
  unsigned NumberCount = 0, FlagCount = 0;
  for (const NamedDecl *Parameter :
       Parameters.asArray().take_front(Parameters.getMinRequiredArguments())) {
    const auto *Value = dyn_cast<NonTypeTemplateParmDecl>(Parameter);
    bool IsFlag = Value && Value->getType()->isBooleanType();
    if (isa<TemplateTypeParmDecl>(Parameter) &&
        !Uses.Scopes.contains(Parameter->getName())) {
      AddToEach([&](size_t Index) { return TemplateArgument(Types[Index]); });
    } else if (IsFlag && FlagCount < Flags.size()) {
      AddToEach([&](size_t Index) {
        return Number(Flags[FlagCount][Index], Context.BoolTy);
      });
      ++FlagCount;
    } else if (Value && !IsFlag && Value->getType()->isIntegralType(Context) &&
               NumberCount < MaxNumbers) {
      const Choices<unsigned> &Own =
          Uses.Extents.contains(Parameter->getName()) ? Sizes : Counts;
      // Each further number is a step ahead, so that they differ.
      AddToEach([&](size_t Index) {
        return Number(Own[(Index + NumberCount) % TrialCount], Context.IntTy);
      });
      ++NumberCount;
    } else {
      return std::nullopt;
    }
  }
  // Clang has left the file's scope, where it declares builtins on first use.
  SaveAndRestore FileScope(Semantics.TUScope, Semantics.getCurScope());
  for (TemplateArgumentListInfo &List : Lists)
    instantiate(Template, List, Semantics);
  return TemplateTrial{placeOf(Loc, Context.getSourceManager()),
                       NumberCount > 1};
}

} // namespace cohort
