#include "tool/lsp/Partners.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include <cstdlib>
#include <set>

using namespace llvm;

namespace cohort::tool::lsp {

static constexpr size_t MaxPartners = 8;

static std::string plainName(const std::string &Symbol) {
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol.c_str()))
    return Symbol;
  std::unique_ptr<char, decltype(&std::free)> Name(
      Demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return Name ? Name.get() : Symbol;
}

std::vector<std::string> looseEnds(const FileFacts &Facts) {
  std::set<std::string> Launched;
  for (const Launch &L : Facts.Host.Launches)
    Launched.insert(L.Kernel);
  std::set<std::string> Names;
  for (const KernelReport &Kernel : Facts.Kernels)
    if (Launched.erase(Kernel.Symbol) == 0 && Kernel.IsExported)
      Names.insert(plainName(Kernel.Symbol));
  for (const std::string &Symbol : Launched)
    Names.insert(plainName(Symbol));
  for (const std::string &Symbol : Facts.Imports)
    Names.insert(plainName(Symbol));
  Names.erase("");
  return {Names.begin(), Names.end()};
}

static bool hasWord(StringRef Text, StringRef Word) {
  auto InWord = [&](size_t At) {
    return At < Text.size() && (isAlnum(Text[At]) || Text[At] == '_');
  };
  for (size_t At = Text.find(Word); At != StringRef::npos;
       At = Text.find(Word, At + 1))
    if (!InWord(At - 1) && !InWord(At + Word.size()))
      return true;
  return false;
}

std::vector<CompileCommand> findPartners(ArrayRef<CompileCommand> All,
                                         StringRef File,
                                         ArrayRef<std::string> Names) {
  std::vector<CompileCommand> Partners;
  for (const CompileCommand &Command : All) {
    if (Partners.size() == MaxPartners)
      break;
    std::string Text = expectedToOptional(readFile(Command.File)).value_or("");
    if (Command.File != File &&
        any_of(Names, [&](StringRef Name) { return hasWord(Text, Name); }))
      Partners.push_back(Command);
  }
  return Partners;
}

} // namespace cohort::tool::lsp
