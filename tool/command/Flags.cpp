#include "tool/command/Flags.h"
#include "tool/command/Words.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cohort {
namespace {

enum class Action : uint8_t {
  /// Passes on Output with each item of the value.
  List,
  /// Passes on Output with the whole value.
  Value,
  Standard,
  Language,
  Architecture,
  Gencode,
  HostCompiler,
  CudaPath,
  /// The value holds flags for the host compiler.
  HostFlags,
  /// The value is a flag for Clang's front end.
  Forward,
  Relocatable,
  DefaultStream,
  /// The value, which might look like a flag, does not matter.
  Ignore
};

/// A flag with a value, as in "--name value", "--name=value" or, if it is
/// Joined, "-Nvalue".
struct Option {
  StringLiteral Names;
  Action Does;
  StringLiteral Output = "";
  bool Joined = false;
};

constexpr Option Options[] = {
    {"-include-pch -isystem-after -o --output-file -MF -MT -MQ -MJ "
     "--dependency-output --dependency-target-name -Xptxas --ptxas-options "
     "-Xlinker --linker-options -Xnvlink --nvlink-options -Xarchive "
     "--archive-options -Xcudafe -Xcicc -Xfatbin -Xcuda-ptxas -Xcuda-fatbinary "
     "-Xassembler -mllvm -run-args --run-args",
     Action::Ignore},
    {"-D --define-macro", Action::List, "-D", true},
    {"-U --undefine-macro", Action::List, "-U", true},
    {"-I --include-path --include-directory", Action::List, "-I", true},
    {"-isystem --system-include", Action::List, "-isystem", true},
    {"-idirafter", Action::Value, "-idirafter", true},
    {"-iquote", Action::Value, "-iquote", true},
    {"-include --pre-include --include -imacros", Action::List, "-include",
     true},
    {"--sysroot -isysroot", Action::Value, "--sysroot="},
    {"--gcc-toolchain", Action::Value, "--gcc-toolchain="},
    {"--gcc-install-dir", Action::Value, "--gcc-install-dir="},
    {"-stdlib --stdlib", Action::Value, "-stdlib="},
    {"-ftemplate-depth --ftemplate-depth", Action::Value, "-ftemplate-depth="},
    {"-fconstexpr-depth", Action::Value, "-fconstexpr-depth="},
    {"-std --std", Action::Standard},
    {"-x --x --language", Action::Language, "", true},
    {"-arch --gpu-architecture --cuda-gpu-arch --offload-arch",
     Action::Architecture},
    {"-gencode --generate-code", Action::Gencode},
    {"-ccbin --compiler-bindir", Action::HostCompiler},
    {"--cuda-path", Action::CudaPath},
    {"-Xcompiler --compiler-options", Action::HostFlags},
    {"-Xclang -Xpreprocessor -Xarch_device -Xarch_host", Action::Forward},
    {"-rdc --relocatable-device-code", Action::Relocatable},
    {"-default-stream --default-stream -fgpu-default-stream",
     Action::DefaultStream}};

/// A flag with no value. With no Output it is passed on as it is.
struct Switch {
  StringLiteral Names;
  StringLiteral Output = "";
};

constexpr StringLiteral RelocatableMacro = "-D__CUDACC_RDC__";

constexpr Switch Switches[] = {
    {"-extended-lambda --extended-lambda -expt-extended-lambda "
     "--expt-extended-lambda",
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-relaxed-constexpr --expt-relaxed-constexpr",
     "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"-dc --device-c -fgpu-rdc -fcuda-rdc", RelocatableMacro},
    {"-ewp --extensible-whole-program", "-D__CUDACC_EWP__"},
    {"-G --device-debug", "-D__CUDACC_DEBUG__"},
    // OpenMP's pragmas are ignored: they would hide a launch's arguments.
    {"-fopenmp -fopenmp=libomp -fopenmp=libgomp", "-D_OPENMP=201511"},
    {"-noeh --no-exceptions", "-fno-exceptions"},
    {"-fexceptions -fno-exceptions -frtti -fno-rtti -fsigned-char "
     "-funsigned-char -fshort-wchar -fchar8_t -fno-char8_t -fms-extensions "
     "-fno-operator-names -fno-access-control -nostdinc -nostdinc++ -pthread"},
    {"-march=native -march=x86-64-v2 -march=x86-64-v3 -march=x86-64-v4 -msse3 "
     "-mssse3 -msse4.1 -msse4.2 -mavx -mavx2 -mfma -mf16c -mbmi -mbmi2 "
     "-mavx512f -mavx512bw -mavx512dq -mavx512vl"}};

class Translator {
public:
  void read(ArrayRef<std::string> Words, Driver Style);

  Flags Result;

private:
  void apply(const Option &Matched, StringRef Value, Driver Style);
  void readHostFlags(StringRef Value);

  /// Flags that were given one at a time, so that a value follows in the next.
  std::vector<std::string> Forwarded;
  unsigned Depth = 0;
};

} // namespace

static bool isAmong(StringRef Word, StringRef Names) {
  return is_contained(split(Names, ' '), Word);
}

/// The table's rows by each of their names.
template <class Row, size_t Size>
static StringMap<const Row *> indexOf(const Row (&Table)[Size]) {
  StringMap<const Row *> Index;
  for (const Row &Each : Table)
    for (StringRef Name : split(Each.Names, ' '))
      Index[Name] = &Each;
  return Index;
}

/// Sets \p Value if the word holds it.
static const Option *matchOption(StringRef Word,
                                 std::optional<StringRef> &Value) {
  auto [Name, AfterEquals] = Word.split('=');
  static const StringMap<const Option *> ByName = indexOf(Options);
  if (const Option *Named = ByName.lookup(Name)) {
    if (Word.contains('='))
      Value = AfterEquals;
    return Named;
  }
  for (const Option &Candidate : Options)
    if (Candidate.Joined &&
        Word.consume_front(Candidate.Names.split(' ').first)) {
      Value = Word;
      return &Candidate;
    }
  return nullptr;
}

/// nvcc hands these to a shell, which takes off a level of quotes.
static StringRef unquote(StringRef Value) {
  if (Value.size() >= 2 && Value.front() == '"' && Value.back() == '"')
    return Value.drop_front().drop_back();
  return Value;
}

void Translator::readHostFlags(StringRef Value) {
  for (const std::string &Item : splitList(unquote(Value)))
    append_range(Forwarded, splitCommand(Item));
}

void Translator::apply(const Option &Matched, StringRef Value, Driver Style) {
  std::vector<std::string> &Out = Result.Arguments;
  switch (Matched.Does) {
  case Action::List:
    if (Style == Driver::Nvcc) {
      for (const std::string &Item : splitList(Value))
        if (!unquote(Item).empty())
          Out.push_back((Matched.Output + unquote(Item)).str());
      break;
    }
    [[fallthrough]];
  case Action::Value:
    if (!Value.empty())
      Out.push_back((Matched.Output + Value).str());
    break;
  case Action::Standard:
    if (Value.contains("++"))
      Out.push_back(("-std=" + Value).str());
    break;
  case Action::Language:
    Result.Language = Value.str();
    break;
  case Action::Architecture:
    append_range(Result.Architectures, splitList(Value));
    break;
  case Action::Gencode:
    // The virtual architecture sets __CUDA_ARCH__, whatever code it is for.
    if (size_t At = Value.find("arch="); At != StringRef::npos)
      Result.Architectures.emplace_back(
          Value.substr(At).split('=').second.split(',').first.trim("\"' "));
    break;
  case Action::HostCompiler:
    Result.HostCompiler = unquote(Value).str();
    break;
  case Action::CudaPath:
    Result.CudaPath = Value.str();
    break;
  case Action::HostFlags:
    readHostFlags(Value);
    break;
  case Action::Forward:
    Forwarded.push_back(Value.str());
    break;
  case Action::Relocatable:
    if (Value == "true")
      Out.emplace_back(RelocatableMacro);
    else
      erase(Out, RelocatableMacro);
    break;
  case Action::DefaultStream:
    if (Value == "per-thread")
      Out.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    break;
  case Action::Ignore:
    break;
  }
}

void Translator::read(ArrayRef<std::string> Words, Driver Style) {
  static const StringMap<const Switch *> SwitchesByName = indexOf(Switches);
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    StringRef Word = Words[Index];
    std::optional<StringRef> Value;
    if (const Switch *Plain = SwitchesByName.lookup(Word)) {
      Result.Arguments.emplace_back(
          Plain->Output.empty() ? Word : StringRef(Plain->Output));
    } else if (Word.consume_front("-Wp,")) {
      append_range(Forwarded, splitList(Word));
    } else if (const Option *Matched = matchOption(Word, Value)) {
      if (!Value && Index + 1 < Words.size())
        Value = Words[++Index];
      apply(*Matched, Value.value_or(""), Style);
    }
  }

  // A -x among these is for another program.
  if (Forwarded.empty() || ++Depth > 4)
    return;
  std::string Language = Result.Language;
  read(std::exchange(Forwarded, {}), Driver::Clang);
  Result.Language = Language;
}

Flags translateFlags(ArrayRef<std::string> Words, Driver Style) {
  Translator Reader;
  Reader.read(Words, Style);
  return std::move(Reader.Result);
}

static bool isCompilerName(StringRef Word) {
  StringRef Name = sys::path::filename(Word);
  return !Word.starts_with("-") && !Word.contains('=') &&
         (Name.contains("nvcc") || Name.starts_with("clang") ||
          Name.contains("-clang"));
}

size_t findCompiler(ArrayRef<std::string> Command) {
  constexpr StringLiteral Launchers =
      "ccache sccache distcc icecc buildcache gomacc env time nice";
  size_t Index = 0;
  auto IsLauncher = [&](StringRef Word) {
    return isAmong(sys::path::filename(Word), Launchers) ||
           (Word.contains('=') && !Word.starts_with("-"));
  };
  while (Index + 1 < Command.size() && IsLauncher(Command[Index]))
    ++Index;
  // Any other launcher is followed by the compiler before the first flag, or,
  // like `cmake -E env`, has flags of its own.
  bool IsCMake =
      Index < Command.size() && sys::path::filename(Command[Index]) == "cmake";
  for (size_t Later = Index; Later < Command.size(); ++Later) {
    if (isCompilerName(Command[Later]) &&
        sys::path::extension(Command[Later]) != ".cu")
      return Later;
    if (!IsCMake && StringRef(Command[Later]).starts_with("-"))
      break;
  }
  return Index;
}

Driver driverOf(StringRef Compiler, ArrayRef<std::string> Words) {
  if (isCompilerName(Compiler))
    return sys::path::filename(Compiler).contains("nvcc") ? Driver::Nvcc
                                                          : Driver::Clang;
  bool HasClangFlag = any_of(Words, [](StringRef Word) {
    return isAmong(Word.split('=').first,
                   "--cuda-gpu-arch --offload-arch -xcuda cuda");
  });
  return HasClangFlag ? Driver::Clang : Driver::Nvcc;
}

} // namespace cohort
