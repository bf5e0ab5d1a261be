#include "tool/support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cohort::tool {

std::string validUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::string printable(StringRef Text) {
  std::string Result;
  while (!Text.empty()) {
    StringRef Next = Text.take_front(std::max(
        1U, getUTF8SequenceSize(Text.bytes_begin(), Text.bytes_end())));
    if (sys::unicode::columnWidthUTF8(Next) >= 0)
      Result += Next;
    else
      Result += "<" + toHex(Next) + ">";
    Text = Text.drop_front(Next.size());
  }
  return Result;
}

std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string digest(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return utohexstr(Hash.high64, /*LowerCase=*/true, 16) +
         utohexstr(Hash.low64, /*LowerCase=*/true, 16);
}

void tell(StringRef Level, const Twine &Message) {
  std::string Text = Message.str();
  errs() << "cohort-tidy: " << Level << ": ";
  for (StringRef Line : split(StringRef(Text).rtrim(), '\n'))
    errs() << printable(Line) << '\n';
}

} // namespace cohort::tool
