#include "tool/command/Words.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cohort {

std::vector<std::string> splitCommand(StringRef Line) {
  std::vector<std::string> Words;
  bool InWord = false;
  char Quote = 0;
  for (size_t At = 0; At < Line.size(); ++At) {
    char C = Line[At];
    char Next = At + 1 < Line.size() ? Line[At + 1] : '\0';
    if (C == '\\' && Next == '\n' && Quote != '\'') {
      ++At;
      continue;
    }
    if (!Quote && isSpace(C)) {
      InWord = false;
      continue;
    }
    if (!std::exchange(InWord, true))
      Words.emplace_back();
    bool Escapes =
        C == '\\' && Next &&
        (!Quote || (Quote == '"' && StringRef("\"\\$`").contains(Next)));
    if (Escapes)
      Words.back() += Line[++At];
    else if (Quote && C == Quote)
      Quote = 0;
    else if (!Quote && (C == '"' || C == '\''))
      Quote = C;
    else
      Words.back() += C;
  }
  return Words;
}

std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Items(1);
  bool Quoted = false;
  unsigned Depth = 0;
  for (size_t At = 0; At < List.size(); ++At) {
    char C = List[At];
    if (List.substr(At).starts_with("\\,")) {
      Items.back() += List[++At];
      continue;
    }
    Quoted ^= C == '"';
    if (!Quoted && C == '(')
      ++Depth;
    if (!Quoted && C == ')' && Depth > 0)
      --Depth;
    if (C == ',' && !Quoted && Depth == 0)
      Items.emplace_back();
    else
      Items.back() += C;
  }
  erase(Items, "");
  return Items;
}

std::string resolvePath(StringRef Path, StringRef Directory) {
  SmallString<256> Full(Path);
  sys::path::make_absolute(Directory, Full);
  SmallString<256> Tidy(Full);
  sys::path::remove_dots(Tidy, /*remove_dot_dot=*/true);
  // After a symbolic link, ".." leads somewhere else than it seems to.
  if (Full.str().contains("/..") && sys::fs::exists(Full) &&
      !sys::fs::equivalent(Full, Tidy) && sys::fs::real_path(Full, Tidy))
    return std::string(Full);
  return std::string(Tidy);
}

static Error expand(ArrayRef<std::string> Words, StringRef Directory,
                    std::vector<std::string> &Open,
                    std::vector<std::string> &Out) {
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    StringRef Word = Words[Index];
    auto [Name, Value] = Word.split('=');
    std::vector<std::string> Files;
    if (Name == "--options-file" || Name == "-optf") {
      if (!Word.contains('=') && Index + 1 < Words.size())
        Value = Words[++Index];
      Files = splitList(Value);
    } else if (Word.consume_front("@")) {
      Files = {Word.str()};
    } else {
      Out.push_back(Word.str());
    }

    for (const std::string &File : Files) {
      std::string Path = resolvePath(File, Directory);
      if (is_contained(Open, Path))
        return createStringError(
            formatv("the response file '{0}' includes itself", Path));
      auto Text = MemoryBuffer::getFile(Path);
      if (!Text)
        return createStringError(
            formatv("cannot read the response file '{0}': {1}", Path,
                    Text.getError().message()));
      StringRef Line = (*Text)->getBuffer();
      Line.consume_front("\xEF\xBB\xBF");
      Open.push_back(Path);
      if (Error Failure = expand(splitCommand(Line), Directory, Open, Out))
        return Failure;
      Open.pop_back();
    }
  }
  return Error::success();
}

Expected<std::vector<std::string>>
expandResponseFiles(ArrayRef<std::string> Words, StringRef Directory) {
  std::vector<std::string> Open;
  std::vector<std::string> Out;
  if (Error Failure = expand(Words, Directory, Open, Out))
    return Failure;
  return Out;
}

} // namespace cohort
