#include "tool/report/Identity.h"
#include "tool/support/Files.h"
#include "tool/support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cohort::tool {

static bool isWordCharacter(char C) { return isAlnum(C) || C == '_'; }

/// Keeps a space only between two words.
static std::string codeAt(const SourceLoc &Loc, Sources &Text) {
  SmallVector<StringRef> Parts;
  SplitString(Text[Loc.File].line(Loc.Line).split("//").first, Parts);
  std::string Code;
  for (StringRef Part : Parts) {
    if (!Code.empty() && isWordCharacter(Code.back()) &&
        isWordCharacter(Part.front()))
      Code += ' ';
    Code += Part;
  }
  return validUtf8(Code);
}

Identity identify(const Finding &F, StringRef Root, Sources &Text) {
  std::string Chain;
  for (const Note &N : F.Notes)
    Chain += codeAt(N.Loc, Text) + "\n";
  return {infoOf(F.Id).Name.str(), validUtf8(relativePath(F.Loc.File, Root)),
          validUtf8(F.Function), codeAt(F.Loc, Text),
          digest(Chain).substr(0, 8)};
}

void addFingerprints(Report &Result, StringRef Root, Sources &Text) {
  StringMap<unsigned> Seen;
  for (Warning &W : Result.Warnings) {
    Identity Id = identify(W, Root, Text);
    std::string Key = join_items('\n', Id.Check, Id.File, Id.Function, Id.Code);
    W.Fingerprint = digest(Key + "\n" + utostr(Seen[Key]++));
  }
}

} // namespace cohort::tool
