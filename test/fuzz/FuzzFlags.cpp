// A compile command, from its text to Clang's flags.
#include "test/fuzz/Target.h"
#include "tool/command/Architecture.h"
#include "tool/command/Flags.h"
#include "tool/command/Words.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace cohort;

static std::string quoted(StringRef Word) {
  std::string Text = "'";
  for (char C : Word)
    Text += C == '\'' ? "'\\''" : std::string(1, C);
  return Text + "' ";
}

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::vector<std::string> Words = splitCommand(toStringRef({Data, Size}));
  std::string Line;
  for (const std::string &Word : Words)
    Line += quoted(Word);
  require(splitCommand(Line) == Words, "quoted words split as they were");
  if (Words.empty())
    return 0;

  size_t Compiler = findCompiler(Words);
  require(Compiler < Words.size(), "the compiler is one of the words");
  ArrayRef<std::string> Rest = ArrayRef(Words).drop_front(Compiler + 1);
  driverOf(Words[Compiler], Rest);
  for (Driver Style : {Driver::Nvcc, Driver::Clang}) {
    Flags Result = translateFlags(Rest, Style);
    for (StringRef Argument : Result.Arguments)
      require(Argument.starts_with("-"), "no word becomes an input file");
    for (StringRef Name : Result.Architectures)
      if (std::optional<Architecture> Parsed = Architecture::parse(Name))
        require(Architecture::parse(Parsed->name()) == Parsed,
                "an architecture's name reads back");
  }
  return 0;
}
