#include "checks/frontend/pch/MacroRecord.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/xxhash.h"

using namespace clang;
using namespace llvm;

namespace cohort {

static uint64_t hashOf(const Token &Name) {
  return xxh3_64bits(Name.getIdentifierInfo()->getName());
}

DirectiveUse DirectiveUse::include(StringRef Header) {
  return {Include, xxh3_64bits(Header)};
}

namespace {

class DirectiveWatcher final : public PPCallbacks {
public:
  using Listener = std::function<void(DirectiveUse, SourceLocation)>;

  DirectiveWatcher(const Preprocessor &PP, Listener Tell)
      : PP(PP), Tell(std::move(Tell)) {}

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Name,
                          bool, CharSourceRange, OptionalFileEntryRef,
                          StringRef, StringRef, const clang::Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    Tell(DirectiveUse::include(Name), Hash);
  }
  void MacroDefined(const Token &Name, const MacroDirective *Made) override {
    tell(Made->getMacroInfo()->isFunctionLike()
             ? DirectiveUse::DefineWithParameters
             : DirectiveUse::Define,
         Name);
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &,
                      const MacroDirective *) override {
    tell(DirectiveUse::Undefine, Name);
  }
  void Defined(const Token &Name, const MacroDefinition &,
               SourceRange) override {
    tell(DirectiveUse::Test, Name);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &) override {
    tell(DirectiveUse::Test, Name);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &) override {
    tell(DirectiveUse::Test, Name);
  }
  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    if (PP.isParsingIfOrElifDirective())
      tell(DirectiveUse::Test, Name);
  }

private:
  void tell(DirectiveUse::Kind Does, const Token &Name) {
    Tell({Does, hashOf(Name)}, Name.getLocation());
  }

  const Preprocessor &PP;
  Listener Tell;
};

} // namespace

static void watchDirectives(Preprocessor &PP, DirectiveWatcher::Listener Tell) {
  PP.addPPCallbacks(std::make_unique<DirectiveWatcher>(PP, std::move(Tell)));
}

void listDirectives(Preprocessor &PP, ArrayRef<std::string> ToolchainFolders,
                    std::vector<DirectiveUse> &Uses) {
  const SourceManager &Sources = PP.getSourceManager();
  watchDirectives(PP, [&Sources, &Uses, ToolchainFolders,
                       Seen = DenseSet<std::pair<uint64_t, uint8_t>>()](
                          DirectiveUse Use, SourceLocation Loc) mutable {
    Loc = Sources.getExpansionLoc(Loc);
    StringRef File = Sources.getFilename(Loc);
    // The command's own macros come first in any order.
    if (File.empty() || (Sources.isInSystemHeader(Loc) &&
                         any_of(ToolchainFolders, [&](StringRef Folder) {
                           return File.starts_with(Folder);
                         })))
      return;
    if (Use.Does < DirectiveUse::Test ||
        Seen.insert({Use.Name, Use.Does}).second)
      Uses.push_back(Use);
  });
}

void MacroRecord::start(Preprocessor &PP) {
  const SourceManager &Sources = PP.getSourceManager();
  watchDirectives(PP, [this, &Sources](DirectiveUse Use, SourceLocation Loc) {
    if (Use.Does == DirectiveUse::Include) {
      if (Sources.isWrittenInMainFile(Loc))
        Changed.emplace_back();
    } else if (!Changed.empty()) {
      Invoked.push_back(Use.Name);
      // The prelude has given this one the value that cuda.h does.
      if (Use.Does != DirectiveUse::Test &&
          Use.Name != xxh3_64bits("CUDA_VERSION"))
        Changed.back().push_back(Use.Name);
    }
  });
  Token Start;
  Start.startToken();
  PP.setTokenWatcher([this, Last = Start](const Token &Next) mutable {
    if (Next.is(tok::l_paren) && Last.is(tok::identifier))
      Invoked.push_back(hashOf(Last));
    Last = Next;
  });
}

static void sortUnique(std::vector<uint64_t> &Names) {
  sort(Names);
  Names.erase(unique(Names), Names.end());
}

void MacroRecord::finish(Preprocessor &PP) {
  PP.setTokenWatcher(nullptr);
  for (const auto &Entry : PP.getIdentifierTable()) {
    Identifiers.push_back(xxh3_64bits(Entry.getKey()));
    if (Entry.getValue()->hadMacroDefinition())
      Macros.push_back(Identifiers.back());
  }
  for (std::vector<uint64_t> *Names : {&Identifiers, &Invoked, &Macros})
    sortUnique(*Names);
  for_each(Changed, sortUnique);
}

bool MacroRecord::allowsMoving(ArrayRef<MovedHeader> Headers,
                               ArrayRef<DirectiveUse> Uses,
                               bool IsWhole) const {
  for (auto [Header, Own] : zip(Headers, Changed)) {
    uint64_t Through = DirectiveUse::include(Header.Through).Name;
    ArrayRef<DirectiveUse> Before = Uses.take_until([&](DirectiveUse Use) {
      return Use.Does == DirectiveUse::Include && Use.Name == Through;
    });
    if (Before.size() == Uses.size()) {
      if (IsWhole)
        return false;
      continue;
    }
    // The names with which each DirectiveUse::Kind clashes. An include has
    // none.
    std::array<ArrayRef<uint64_t>, 5> Clashing = {Identifiers, Invoked, Macros,
                                                  Own};
    // Only the last change of a macro counts.
    DenseSet<uint64_t> ChangedLater;
    for (DirectiveUse Use : reverse(Before))
      if ((Use.Does >= DirectiveUse::Test ||
           ChangedLater.insert(Use.Name).second) &&
          binary_search(Clashing[Use.Does], Use.Name))
        return false;
  }
  return true;
}

} // namespace cohort
