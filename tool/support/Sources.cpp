#include "tool/support/Sources.h"
#include "tool/support/Files.h"
#include "tool/support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace cohort::tool {

SourceFile::SourceFile(std::string Contents)
    : Text(std::move(Contents)), LineStarts{0} {
  for (size_t I = 0; I < Text.size(); ++I)
    if (Text[I] == '\n' || (Text[I] == '\r' && Text[I + 1] != '\n'))
      LineStarts.push_back(I + 1);
}

StringRef SourceFile::line(unsigned Number) const {
  if (Number == 0 || Number > LineStarts.size())
    return "";
  StringRef Rest = text().substr(LineStarts[Number - 1]);
  if (Number == 1)
    Rest.consume_front(ByteOrderMark);
  return Rest.substr(0, Rest.find_first_of("\r\n"));
}

StringRef SourceFile::lineEnd() const {
  if (LineStarts.size() == 1)
    return "\n";
  return text().slice(text().find_first_of("\r\n"), LineStarts[1]);
}

std::optional<size_t> SourceFile::offsetOf(const SourceLoc &Loc) const {
  if (!Loc || Loc.Line > LineStarts.size())
    return std::nullopt;
  StringRef Line = line(Loc.Line);
  size_t Start = Line.data() - Text.data();
  size_t Offset = LineStarts[Loc.Line - 1] + std::max(Loc.Column, 1U) - 1;
  if (Offset > Start + Line.size())
    return std::nullopt;
  return std::max(Offset, Start);
}

StringRef SourceFile::before(const SourceLoc &Loc) const {
  StringRef Line = line(Loc.Line);
  std::optional<size_t> Offset = offsetOf(Loc);
  return Offset ? Line.take_front(Text.data() + *Offset - Line.data()) : Line;
}

StringRef SourceFile::tokenAt(const SourceLoc &Loc) const {
  StringRef Rest = line(Loc.Line).substr(before(Loc).size());
  StringRef Word = Rest.take_while(
      [](char C) { return isAlnum(C) || C == '_' || !isASCII(C); });
  return Word.empty() ? Rest.take_front() : Word;
}

const SourceFile &Sources::operator[](StringRef Path) {
  auto Known = Files.find(Path);
  if (Known != Files.end())
    return Known->second;
  std::string Text = expectedToOptional(readFile(Path)).value_or("");
  return Files.try_emplace(Path, std::move(Text)).first->second;
}

void Sources::overlay(StringRef Path, std::string Text) {
  Files.insert_or_assign(Path, SourceFile(std::move(Text)));
}

unsigned utf16Length(StringRef Text) {
  unsigned Length = 0;
  while (!Text.empty()) {
    unsigned Size = getUTF8SequenceSize(Text.bytes_begin(), Text.bytes_end());
    Length += Size == 4 ? 2 : 1;
    Text = Text.drop_front(std::max(Size, 1U));
  }
  return Length;
}

} // namespace cohort::tool
