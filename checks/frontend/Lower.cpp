#include "checks/frontend/Lower.h"
#include "checks/frontend/CompileSide.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cohort {

static void recordSkipped(const SideResult &Result, LoweredUnit &Unit) {
  // Both sides usually meet the same error.
  for (const Gap &Skip : Result.Skipped) {
    if (Skip.Loc.File == StatedLaunchFile) {
      size_t Index = std::min<size_t>(Skip.Loc.Line, Unit.LaunchErrors.size());
      if (Index > 0 && Unit.LaunchErrors[Index - 1].empty())
        Unit.LaunchErrors[Index - 1] =
            StringRef(Skip.Message).split(": ").second;
      continue;
    }
    if (none_of(Unit.Skipped, [&](const Note &N) { return N.Loc == Skip.Loc; }))
      Unit.Skipped.push_back({Skip.Loc, Skip.Message});
    if (none_of(Unit.Gaps, [&](const Gap &G) {
          return G.Loc == Skip.Loc && G.Kernel == Skip.Kernel;
        }))
      Unit.Gaps.push_back(Skip);
  }
}

static void appendToFile(LowerJob &Job, StringRef Code) {
  const std::string &Path = Job.Compile.File;
  if (auto Buffer = SourceFiles(Job).getBufferForFile(Path))
    Job.Overlays.push_back({Path, ((*Buffer)->getBuffer() + Code).str()});
}

static Error checkIsText(const LowerJob &Job) {
  const std::string &Path = Job.Compile.File;
  auto Buffer = SourceFiles(Job).getBufferForFile(Path);
  if (!Buffer)
    return createStringError(
        formatv("cannot read '{0}': {1}", Path, Buffer.getError().message()));
  StringRef Text = (*Buffer)->getBuffer();
  if (Text.starts_with("\xFF\xFE") || Text.starts_with("\xFE\xFF"))
    return createStringError(
        formatv("'{0}' is in UTF-16; save it as UTF-8", Path));
  // Text may hold a stray control character, but no NUL and not many.
  size_t Controls = count_if(Text, [](unsigned char C) {
    return C < ' ' && !isSpace(static_cast<char>(C));
  });
  if (Text.contains('\0') || (Controls > 4 && Controls > Text.size() / 32))
    return createStringError(
        formatv("'{0}' is a binary file, not source code", Path));
  return Error::success();
}

static void tidyPaths(std::vector<std::string> &Paths) {
  auto Deduplicate = [&] {
    sort(Paths);
    Paths.erase(unique(Paths), Paths.end());
  };
  erase_if(Paths, [](StringRef Path) { return Path.starts_with(BuiltinRoot); });
  Deduplicate();
  for (std::string &Path : Paths)
    Path = tidyPath(Path);
  Deduplicate();
}

/// A kernel whose body did not compile counts as code. A host stub counts only
/// if something else refers to it.
static bool hasCode(const Module &IR) {
  return any_of(IR, [](const Function &F) {
    if (F.hasFnAttribute("cohort.kernel"))
      return any_of(F.users(), [&](const User *U) {
        return !isa<Instruction>(U) ||
               cast<Instruction>(U)->getFunction() != &F;
      });
    return !F.isDeclaration() || F.getCallingConv() == CallingConv::PTX_Kernel;
  });
}

Expected<LoweredUnit> lower(const LowerJob &Job) {
  TimeTraceScope Timer("Lower", Job.Compile.File);
  if (Error Failure = checkIsText(Job))
    return Failure;
  LoweredUnit Unit;
  Unit.File = Job.Compile.File;
  Unit.Context = std::make_unique<LLVMContext>();
  Unit.Context->setDiscardValueNames(true);
  Progress State{Job, {}};
  Unit.LaunchErrors.resize(Job.Compile.Launches.size());
  if (!Job.Compile.Launches.empty())
    appendToFile(State.Job, codeOf(Job.Compile.Launches));
  State.planLayers(Unit);

  Expected<SideResult> Device = compileSide(State, Side::Device, Unit);
  if (!Device)
    return Device.takeError();
  SideResult Host;
  if (Device->MayHaveHostCode)
    if (Error Failure = compileSide(State, Side::Host, Unit).moveInto(Host))
      return Failure;
  if (Device->IsReused && Device->Links.UsedByHost != Host.Links.UsedByHost) {
    State.MayReuse = false;
    if (Error Failure =
            compileSide(State, Side::Device, Unit).moveInto(*Device))
      return Failure;
  }

  recordSkipped(*Device, Unit);
  recordSkipped(Host, Unit);
  if (!Job.Compile.Launches.empty())
    Unit.KernelNames = std::move(Device->Templates.Kernels);
  Unit.Tried = std::move(Device->Tried);
  Unit.Trials = std::move(Device->Trials);
  Unit.InstantiatedTemplates = std::move(Device->Templates.Instantiated);
  Unit.DeviceHash = Device->Hash;
  if (hasCode(*Device->IR))
    Unit.Device = std::move(Device->IR);
  if (Host.IR && hasCode(*Host.IR))
    Unit.Host = std::move(Host.IR);
  sort(Unit.Skipped,
       [](const Note &A, const Note &B) { return A.Loc < B.Loc; });
  append_range(Unit.Gaps, Device->Templates.Gaps);
  sort(Unit.Gaps);
  tidyPaths(Unit.ToolchainFolders);
  tidyPaths(Unit.Dependencies);
  tidyPaths(Unit.AbsentPaths);
  return Unit;
}

} // namespace cohort
