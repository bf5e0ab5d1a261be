// Prints what the front end makes of files, for tests and for debugging.
//   cohort-lower [OPTION...] FILE... [-- FLAGS]
#include "checks/frontend/Lower.h"
#include "checks/model/IRInfo.h"
#include "tool/command/Planner.h"
#include "tool/command/Words.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace cohort;

namespace {

enum Part : uint8_t { Device, Host, Info, Command, Dependencies, Nothing };

cl::OptionCategory Category("cohort-lower");
cl::list<std::string> Files(cl::Positional, cl::desc("FILE... [-- FLAGS]"),
                            cl::cat(Category));
cl::list<Part>
    Parts("print", cl::CommaSeparated, cl::cat(Category),
          cl::desc("What to print besides errors (default: device,host)"),
          cl::values(clEnumValN(Device, "device", "The device module"),
                     clEnumValN(Host, "host", "The host module"),
                     clEnumValN(Info, "info", "Each FunctionInfo"),
                     clEnumValN(Command, "command", "The translated command"),
                     clEnumValN(Dependencies, "files", "The files read"),
                     clEnumValN(Nothing, "none", "Nothing")));
cl::opt<std::string> Database("p", cl::desc("The compile database"),
                              cl::cat(Category));
cl::opt<std::string> CudaPath("cuda-path", cl::cat(Category));
cl::opt<std::string> Arch("arch", cl::cat(Category));
cl::list<std::string> ExtraArguments("extra-arg", cl::cat(Category));
cl::opt<std::string> PchDirectory("pch", cl::cat(Category),
                                  cl::desc("Where precompiled headers go"));
cl::opt<bool> ShareAll("share-all", cl::cat(Category),
                       cl::desc("Precompile all includes, as for an editor"));
cl::list<std::string> Overlays("overlay", cl::cat(Category),
                               cl::desc("FILE=OTHER: read OTHER for FILE"));

cl::opt<std::string> TimeTrace("time-trace", cl::cat(Category),
                               cl::desc("Write a profile like -ftime-trace's"));

ExitOnError Check("error: ", 2);

} // namespace

static raw_ostream &operator<<(raw_ostream &Out, const SourceLoc &Loc) {
  return Out << Loc.File << ':' << Loc.Line << ':' << Loc.Column;
}

static raw_ostream &operator<<(raw_ostream &Out, const Span &S) {
  return Out << S.Line << ':' << S.Column << '-' << S.EndLine << ':'
             << S.EndColumn;
}

static raw_ostream &operator<<(raw_ostream &Out, const TemplateArgument &A) {
  return Out << A.Name << '=' << (A.Value ? itostr(*A.Value) : "") << A.Text;
}

template <class Range>
static void printList(StringRef Label, const Range &All) {
  if (All.empty())
    return;
  outs() << "  " << Label << ':';
  for (const auto &Item : All)
    outs() << ' ' << Item;
  outs() << '\n';
}

static void printInfo(const FunctionInfo &F) {
  outs() << F.Name << " at " << F.Loc << (F.IsLibrary ? " library" : " user")
         << (F.IsKernel ? " kernel" : "") << (F.IsLambda ? " lambda" : "")
         << (F.IsMethod ? " method" : "") << (F.IsImplicit ? " implicit" : "")
         << (F.IsBroken ? " broken" : "") << '\n';
  printList("parameters", F.Parameters);
  printList("class arguments", F.ClassArguments);
  printList("own arguments", F.OwnArguments);
  if (F.ClusterDims)
    printList("cluster", *F.ClusterDims);
  if (F.BlockSize)
    printList("block", *F.BlockSize);
  if (F.Collective)
    outs() << "  collective: " << nameOf(*F.Collective) << '\n';
  printList("signature", F.SignatureTypes);
  if (F.AnnotatedGroup)
    outs() << "  group: " << nameOf(*F.AnnotatedGroup) << '\n';
  if (F.AttributePlace)
    outs() << "  attribute: " << F.AttributePlace << '\n';
  if (F.IncludePlace)
    outs() << "  include: " << F.IncludePlace << '\n';
  if (F.Body.Line)
    outs() << "  body: " << F.Body << '\n';
  printList("returns", F.Returns);
  printList("statements", F.Statements);
}

static void printModule(const Module *IR, Part Which) {
  StringRef Name = Which == Device ? "device" : "host";
  if (IR && verifyModule(*IR, &errs()))
    Check(createStringError("the " + Name + " module is invalid"));
  if (is_contained(Parts, Which)) {
    outs() << (IR ? "; " : "; no ") << Name << " module\n";
    if (IR)
      IR->print(outs(), nullptr);
  }
  if (IR && is_contained(Parts, Info))
    for (const Function &F : *IR)
      if (std::optional<FunctionInfo> Described = readInfo(F)) {
        outs() << Name << ' ';
        printInfo(*Described);
      }
}

/// False if some of the file was left out.
static bool run(const LowerJob &Job) {
  const Compilation &Compile = Job.Compile;
  if (is_contained(Parts, Command)) {
    outs() << Compile.File << ' ' << Compile.Architecture << " shares "
           << Job.Shared.InOrder.size() << ' ' << join(Compile.Arguments, " ")
           << '\n';
    for (const SharedLayer &Layer : Job.Shared.Reordered)
      printList("moves", map_range(Layer.Moved, [](const MovedHeader &Each) {
                  return Each.Name;
                }));
    if (Parts.size() == 1)
      return true;
  }
  LoweredUnit Unit = Check(lower(Job));
  for (const Note &Skip : Unit.Skipped)
    errs() << Skip.Loc << ": skipped: " << Skip.Message << '\n';
  printModule(Unit.Device.get(), Device);
  printModule(Unit.Host.get(), Host);

  if (is_contained(Parts, Dependencies)) {
    for (const std::string &Path : Unit.Dependencies)
      outs() << "read " << Path << '\n';
    for (const std::string &Path : Unit.AbsentPaths)
      outs() << "absent " << Path << '\n';
  }
  return Unit.Skipped.empty();
}

static std::vector<CompileCommand> findCommands(ArrayRef<std::string> Flags) {
  std::vector<CompileCommand> Commands;
  for (const std::string &File : Files)
    Commands.push_back(commandFromFlags(File, Flags));
  if (Database.empty())
    return Commands;
  std::vector<CompileCommand> Listed = Check(readDatabase(Database));
  erase_if(Listed, [&](const CompileCommand &Entry) {
    auto IsEntry = [&](const CompileCommand &C) {
      return C.File == Entry.File;
    };
    return !isCuda(Entry) || (!Files.empty() && none_of(Commands, IsEntry));
  });
  return Listed;
}

static LowerJob makeJob(Compilation Compile) {
  LowerJob Job{std::move(Compile), {}, PchDirectory, {}};
  SmallString<256> Cache;
  if (!PchDirectory.getNumOccurrences() && sys::path::cache_directory(Cache))
    Job.PchDirectory = (Cache + "/cohort-tidy/pch").str();
  for (StringRef Pair : Overlays) {
    auto [File, Other] = Pair.split('=');
    auto Text = Check(errorOrToExpected(MemoryBuffer::getFile(Other)));
    Job.Overlays.push_back(
        {resolvePath(File, Job.Compile.Directory), Text->getBuffer().str()});
  }
  return Job;
}

int main(int Argc, char **Argv) {
  InitLLVM Handlers(Argc, Argv);
  char **Dashes = std::find(Argv, Argv + Argc, StringRef("--"));
  std::vector<std::string> Flags(std::min(Dashes + 1, Argv + Argc),
                                 Argv + Argc);
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(static_cast<int>(Dashes - Argv), Argv);
  if (Parts.empty()) {
    Parts.push_back(Device);
    Parts.push_back(Host);
  }

  Planner Plans = Check(Planner::create({CudaPath, Arch, {}, ExtraArguments}));
  std::vector<LowerJob> Jobs;
  for (const CompileCommand &Entry : findCommands(Flags))
    for (Compilation &Compile : Check(Plans.plan(Entry)))
      Jobs.push_back(makeJob(std::move(Compile)));
  shareIncludes(Jobs);

  if (!TimeTrace.empty())
    timeTraceProfilerInitialize(/*TimeTraceGranularity=*/2000, Argv[0]);
  bool Whole = true;
  for (LowerJob &Job : Jobs) {
    Job.IsEdited = ShareAll;
    if (ShareAll)
      Job.Shared = {{{SharedLayer::AllDirectives}}};
    Whole &= run(Job);
  }
  if (!TimeTrace.empty())
    Check(timeTraceProfilerWrite(TimeTrace, TimeTrace));
  return Whole ? 0 : 1;
}
