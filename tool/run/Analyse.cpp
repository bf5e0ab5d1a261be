#include "tool/run/Analyse.h"
#include "checks/frontend/Lower.h"
#include "checks/model/Encoding.h"
#include "tool/support/Files.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cohort::tool {
namespace {

/// Where a run with no cache shares its precompiled headers.
class ScratchFolder {
public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder() {
    if (!Path.empty())
      std::ignore = sys::fs::remove_directories(Path);
  }

  /// Empty if there is no room for one.
  std::string create() {
    if (sys::fs::createUniqueDirectory("cohort-tidy", Path))
      Path.clear();
    return Path.str().str();
  }

private:
  SmallString<128> Path;
};

} // namespace

UnitResult analyseUnit(const Unit &U, const LowerJob &Job, const Cache &Store) {
  TimeTraceScope Timer("File", U.Compile.File);
  Cache::Time Started = Cache::now();
  Expected<LoweredUnit> Lowered = lower(Job);
  if (!Lowered)
    return UnitResult::failure(Lowered.takeError());

  UnitResult Result;
  std::vector<std::string> Read = std::move(Lowered->Dependencies);
  Result.AbsentPaths = std::move(Lowered->AbsentPaths);
  Result.ToolchainFolders = std::move(Lowered->ToolchainFolders);
  Result.InstantiatedTemplates = std::move(Lowered->InstantiatedTemplates);
  Result.LaunchErrors = std::move(Lowered->LaunchErrors);
  Result.KernelNames = std::move(Lowered->KernelNames);
  Read.push_back(U.Compile.File);
  sort(Read);
  Read.erase(unique(Read), Read.end());
  for (const std::string &File : Read)
    if (!Job.Overlays.empty())
      Result.Read.push_back({File, ""});
    else if (std::string Digest = digestOfFile(File); !Digest.empty())
      Result.Read.push_back({File, Digest});
    else
      Result.AbsentPaths.push_back(File);

  FileFacts Facts = analyseFile(
      *Lowered, U.Opts,
      {[&](StringRef Key) { return Store.load(Key); },
       [&](StringRef Key, StringRef Bytes) { Store.store(Key, Bytes); }});
  // A worker soon exits, and taking a large module apart is slow.
  BuryPointer(std::make_unique<LoweredUnit>(std::move(*Lowered)));

  Result.Facts = encode(Facts);
  if (Job.Overlays.empty() && !Job.IsEdited)
    Store.keep(U, Result, Started);
  return Result;
}

static UnitResult resultOf(Expected<std::string> Bytes) {
  if (!Bytes)
    return UnitResult::failure(Bytes.takeError());
  if (std::optional<UnitResult> Result = decode<UnitResult>(*Bytes))
    return std::move(*Result);
  return UnitResult::failure(createStringError("the worker gave no result"));
}

size_t analyseUnits(MutableArrayRef<Unit> Units, Cache &Store, Limits Within,
                    function_ref<void(size_t, StringRef)> Progress) {
  size_t Cached = 0;
  std::vector<Unit *> Missing;
  for (Unit &U : Units) {
    if (U.Result.failed())
      continue;
    if (std::optional<UnitResult> Found =
            U.Text ? std::nullopt : Store.find(U)) {
      U.Result = std::move(*Found);
      ++Cached;
    } else {
      Missing.push_back(&U);
    }
  }

  ScratchFolder Scratch;
  std::string PchFolder = Store.pchFolder();
  if (PchFolder.empty() && Missing.size() > 1)
    PchFolder = Scratch.create();
  std::vector<LowerJob> Jobs;
  Jobs.reserve(Missing.size());
  for (const Unit *U : Missing) {
    Jobs.push_back({U->Compile, {}, PchFolder, {}});
    if (U->Text)
      Jobs.back().Overlays.push_back({U->Compile.File, *U->Text});
  }
  shareIncludes(Jobs);

  size_t Done = Units.size() - Missing.size();
  runInChildren(
      Jobs.size(), Within,
      [&](size_t I) {
        return encode(analyseUnit(*Missing[I], Jobs[I], Store));
      },
      [&](size_t I, Expected<std::string> Bytes) {
        Missing[I]->Result = resultOf(std::move(Bytes));
        ++Done;
      },
      [&](size_t I) {
        if (Progress)
          Progress(Done, Missing[I]->Compile.File);
      });
  return Cached;
}

} // namespace cohort::tool
