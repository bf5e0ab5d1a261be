#include "checks/engine/Ledger.h"
#include "checks/engine/ModuleCheck.h"
#include "checks/engine/ReportBuilder.h"
#include "checks/host/FindLaunches.h"
#include "checks/model/Bitcode.h"
#include "checks/model/Encoding.h"
#include "checks/model/PackedModule.h"
#include "checks/rules/Doubts.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include <set>

using namespace llvm;

namespace cohort {
namespace {

using LaunchTable = StringMap<SmallVector<const Launch *>>;

/// What a second analysis of one file's kernels gives.
struct Revisited {
  std::vector<KernelReport> Kernels;
  std::vector<Finding> HiddenSyncs;
  /// See Join::Confirmed.
  std::vector<std::string> Confirmed;

  template <class Self, class Fn> static void fields(Self &S, Fn Field) {
    Field(S.Kernels, S.HiddenSyncs, S.Confirmed);
  }
};

class Join {
public:
  Join(ArrayRef<FileFacts> Files, ArrayRef<Options> Opts, PartCache Cache);
  void analyseAhead(ParallelRunner Runner);
  ProjectReport run();

private:
  /// The files that define a name; none if their paths differ.
  ArrayRef<size_t> definersOf(StringRef Name) const;
  /// The file's own kernel of that name, or else any other's.
  const KernelReport *findKernel(size_t File, StringRef Symbol) const;
  void routeLaunches();
  enum class Change : uint8_t { None, NotWorthAnalysing, Stale };
  Change changeOf(size_t File, const KernelReport &Kernel);
  bool isCovered(size_t File, const KernelReport &Kernel);
  Error linkImports(Module &Into);
  std::vector<KernelReport> kernelsOf(size_t File) const;
  bool isStale(size_t File, KernelReport &Kernel);
  SmallVector<KernelReport *> findStale(size_t File,
                                        std::vector<KernelReport> &Kernels);
  bool dependsOnEarlierFiles(size_t File, ArrayRef<KernelReport *> Stale) const;
  void doWithoutCode(size_t File, KernelReport &Kernel);
  std::string keyOf(size_t File, ArrayRef<KernelReport *> Stale);
  Expected<Revisited> analyseAgain(size_t File, ArrayRef<KernelReport *> Stale);
  Error revisit(size_t File, std::vector<KernelReport> &Kernels,
                FileOutcome &Out);

  ArrayRef<FileFacts> Files;
  ArrayRef<Options> Opts;
  PartCache Cache;
  StringMap<SmallVector<size_t, 1>> Definers;
  StringSet<> Imported;
  StringMap<SmallVector<std::pair<size_t, const KernelReport *>, 1>> Reports;
  /// The keys of findings that a second analysis has not cleared.
  StringSet<> Confirmed;
  std::vector<std::vector<Launch>> Joined;
  /// The limits that the host analysis reached only across files.
  std::vector<Gap> HostGaps;
  /// For each file, the launches of its kernels, before and after the join.
  std::vector<LaunchTable> Before, After;
  /// What the kernels of each file took.
  std::vector<uint64_t> Work;
  /// The encoded second analysis of each file, if that is done already.
  std::vector<std::string> Ahead;
};

} // namespace

Join::Join(ArrayRef<FileFacts> Files, ArrayRef<Options> Opts, PartCache Cache)
    : Files(Files), Opts(Opts), Cache(Cache), Before(Files.size()),
      After(Files.size()), Ahead(Files.size()) {
  for (auto [Index, File] : enumerate(Files)) {
    for (const std::string &Name : File.Exports)
      Definers[Name].push_back(Index);
    Imported.insert_range(File.Imports);
    Work.push_back(0);
    for (const KernelReport &Kernel : File.Kernels) {
      Work.back() += Kernel.Work;
      Reports[Kernel.Symbol].emplace_back(Index, &Kernel);
    }
  }
  routeLaunches();
}

ArrayRef<size_t> Join::definersOf(StringRef Name) const {
  auto Found = Definers.find(Name);
  if (Found == Definers.end() ||
      !all_equal(map_range(Found->second,
                           [&](size_t I) { return StringRef(Files[I].File); })))
    return {};
  return Found->second;
}

const KernelReport *Join::findKernel(size_t File, StringRef Symbol) const {
  auto Found = Reports.find(Symbol);
  if (Found == Reports.end())
    return nullptr;
  for (auto [Owner, Kernel] : Found->second)
    if (Owner == File)
      return Kernel;
  return Found->second.front().second;
}

/// The kernels that these launches may overlap.
static SmallVector<StringRef> kernelsBefore(ArrayRef<const Launch *> Launches) {
  SmallVector<StringRef> Symbols;
  for (const Launch *Each : Launches)
    if (Each && Each->Early)
      for (const EarlierLaunch &Earlier : Each->Early->Earlier)
        Symbols.push_back(Earlier.Kernel);
  return Symbols;
}

/// Adds a twin of the launch at the same place, which follows what \p Ordered
/// does.
static void addEarlyStart(std::vector<Launch> &Launches,
                          const Launch &Ordered) {
  auto Same = find_if(Launches, [&](const Launch &Each) {
    return Each.Kernel == Ordered.Kernel && Each.Loc == Ordered.Loc;
  });
  if (Same == Launches.end() || encode(Same->Early) == encode(Ordered.Early))
    return;
  Launch Twin = *Same;
  Twin.Early = Ordered.Early;
  Twin.Calls = Ordered.Calls;
  Launches.push_back(std::move(Twin));
}

void Join::routeLaunches() {
  SmallVector<const HostFacts *> Hosts;
  StringSet<> Unordered;
  for (const FileFacts &File : Files) {
    Hosts.push_back(&File.Host);
    for (const KernelReport &Kernel : File.Kernels)
      if (Kernel.LacksEarlierKernel)
        Unordered.insert(Kernel.Symbol);
  }
  Joined = joinLaunches(Hosts, &HostGaps);
  for (const Launch &Ordered : findEarlierLaunches(Hosts, Unordered))
    for (std::vector<Launch> &Own : Joined)
      addEarlyStart(Own, Ordered);
  for (auto [Index, File] : enumerate(Files)) {
    StringSet<> Own;
    for (const KernelReport &Kernel : File.Kernels)
      Own.insert(Kernel.Symbol);
    for (const Launch &Each : File.Host.Launches)
      Before[Index][Each.Kernel].push_back(&Each);
    size_t Here = Index;
    auto Route = [&](StringRef Kernel, const Launch *Each) {
      for (size_t Target :
           Own.contains(Kernel) ? ArrayRef(Here) : definersOf(Kernel))
        After[Target][Kernel].push_back(Each);
    };
    for (const Launch &Each : Joined[Index])
      Route(Each.Kernel, Each.Loc ? &Each : nullptr);
    for (const std::string &Escaped : File.Host.EscapedKernels) {
      Before[Index][Escaped].push_back(nullptr);
      Route(Escaped, nullptr);
    }
  }
}

Join::Change Join::changeOf(size_t File, const KernelReport &Kernel) {
  if (Kernel.IsIncomplete && any_of(Files[File].Imports, [&](StringRef Name) {
        return !definersOf(Name).empty();
      }))
    return Change::Stale;
  ArrayRef<const Launch *> Old = Before[File][Kernel.Symbol];
  ArrayRef<const Launch *> New = After[File][Kernel.Symbol];
  if (any_of(kernelsBefore(New), [&](StringRef Symbol) {
        auto Found = Reports.find(Symbol);
        return Found != Reports.end() &&
               !is_contained(make_first_range(Found->second), File);
      }))
    return Change::Stale;
  auto Contents = [](ArrayRef<const Launch *> Launches) {
    std::set<std::string> All;
    for (const Launch *Each : Launches)
      All.insert(Each ? encode(*Each) : "");
    return All;
  };
  if (Contents(Old) == Contents(New))
    return Change::None;
  // In a large file, knowing more of launches that were analysed is worth a
  // second analysis only where it may clear a warning.
  if (Work[File] < Limits.Device.FileWork.Value ||
      any_of(
          Kernel.Findings,
          [&](const Finding &Each) {
            bool MayClear = infoOf(Each.Id).OnByDefault ||
                            Each.About != Guarantee::Participation;
            return MayClear && !Confirmed.contains(Each.Key);
          }))
    return Change::Stale;
  return isCovered(File, Kernel) ? Change::NotWorthAnalysing : Change::Stale;
}

/// Whether the launches that it was analysed for stand for all that it has.
bool Join::isCovered(size_t File, const KernelReport &Kernel) {
  ArrayRef<const Launch *> Old = Before[File][Kernel.Symbol];
  const Launch Unseen = Launch::unknown();
  const Launch *Alone = &Unseen;
  return all_of(After[File][Kernel.Symbol], [&](const Launch *Each) {
    return any_of(
        Old.empty() ? ArrayRef(Alone) : Old, [&](const Launch *Earlier) {
          return (Earlier ? *Earlier : Unseen).standsFor(Each ? *Each : Unseen);
        });
  });
}

Error Join::linkImports(Module &Into) {
  StringSet<> Tried;
  for (;;) {
    const auto Missing = find_if(Into, [&](const Function &F) {
      return F.isDeclaration() && !F.use_empty() &&
             F.getCallingConv() != CallingConv::PTX_Kernel &&
             !definersOf(F.getName()).empty() &&
             Tried.insert(F.getName()).second;
    });
    if (Missing == Into.end())
      return Error::success();
    size_t From = definersOf(Missing->getName()).front();
    if (Error Bad = linkBitcode(Into, Files[From].Bitcode, [&](StringRef Name) {
          return is_contained(definersOf(Name), From);
        }))
      return Bad;
  }
}

/// For a kernel whose launches another file changes, though its own file did
/// not expect that and kept no code.
static void withdrawProofs(KernelReport &Kernel) {
  constexpr StringLiteral Why = "another file changes its launches";
  for (SiteVerdict &Site : Kernel.Sites)
    if (Site.Result == Verdict::Proved) {
      Site = {Site.Loc, Site.Group, Verdict::Unknown, Why.str()};
      Finding &Unproved = Kernel.Findings.emplace_back();
      Unproved.Id = Check::Unproved;
      Unproved.Loc = Site.Loc;
      Unproved.Message = ("this sync is not proved: " + Why).str();
      Unproved.Function = Kernel.Name;
      Unproved.Kernel = instantiationOf(Kernel);
    }
  Verdict &Together = Kernel.Verdicts[Guarantee::Participation];
  if (!Kernel.Sites.empty())
    Together = std::max(Together, Verdict::Unknown);
  if (Kernel.Work != 0)
    withdrawVerdicts(Kernel, GapReason::NoLaunch, Why);
  if (!Kernel.Sites.empty())
    Kernel.Gaps.push_back({GapReason::NoLaunch, Kernel.Loc, Kernel.Name,
                           ("not fully checked for faults: " + Why).str()});
}

bool Join::isStale(size_t File, KernelReport &Kernel) {
  Change Found = changeOf(File, Kernel);
  if (Found == Change::NotWorthAnalysing && !Kernel.Sites.empty())
    Kernel.Gaps.push_back(
        {GapReason::Budget, Kernel.Loc, Kernel.Name,
         "not checked again with what other files tell of its launches: " +
             describe(Limits.Device.FileWork)});
  return Found == Change::Stale;
}

std::vector<KernelReport> Join::kernelsOf(size_t File) const {
  std::vector<KernelReport> Kernels = Files[File].Kernels;
  // A function that another file calls is judged with its callers.
  erase_if(Kernels, [&](const KernelReport &Each) {
    return !Each.IsKernel && Imported.contains(Each.Symbol) &&
           !definersOf(Each.Symbol).empty();
  });
  return Kernels;
}

SmallVector<KernelReport *>
Join::findStale(size_t File, std::vector<KernelReport> &Kernels) {
  SmallVector<KernelReport *> Stale;
  for (KernelReport &Kernel : Kernels)
    if (isStale(File, Kernel))
      Stale.push_back(&Kernel);
  return Stale;
}

/// Whether changeOf looks at what is Confirmed.
bool Join::dependsOnEarlierFiles(size_t File,
                                 ArrayRef<KernelReport *> Stale) const {
  return Work[File] >= Limits.Device.FileWork.Value &&
         any_of(Stale, [](auto *Kernel) { return !Kernel->Findings.empty(); });
}

void Join::doWithoutCode(size_t File, KernelReport &Kernel) {
  if (Kernel.IsIncomplete || !isCovered(File, Kernel))
    withdrawProofs(Kernel);
}

/// All that analyseAgain reads.
std::string Join::keyOf(size_t File, ArrayRef<KernelReport *> Stale) {
  std::string Key = "revisit" + encode(Files[File]) + encode(Opts[File]);
  for (const KernelReport *Kernel : Stale) {
    ArrayRef<const Launch *> Launches = After[File][Kernel->Symbol];
    Key += encode(Kernel->Symbol) + encode(Launches.size());
    for (const Launch *Each : Launches)
      Key += encode(Each ? std::optional(*Each) : std::nullopt);
    for (StringRef Symbol : kernelsBefore(Launches))
      if (const KernelReport *Earlier = findKernel(File, Symbol))
        Key += encode(Earlier->Symbol) + encode(Earlier->Footprint);
    if (dependsOnEarlierFiles(File, Stale))
      for (const Finding &Each : Kernel->Findings)
        Key += encode(Confirmed.contains(Each.Key));
  }
  // An import may have imports of its own.
  if (!Files[File].Imports.empty())
    for (const FileFacts &Other : Files)
      if (any_of(Other.Exports,
                 [&](StringRef Name) { return Imported.contains(Name); }))
        Key += encode(Other.File) + encode(Other.Exports) + Other.Bitcode;
  return Key;
}

Expected<Revisited> Join::analyseAgain(size_t File,
                                       ArrayRef<KernelReport *> Stale) {
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> Device =
      unpackModule(Files[File].Bitcode, Context);
  if (!Device)
    return Device.takeError();
  if (Error Bad = linkImports(**Device))
    return Bad;
  ModuleCheck Checker(**Device, Opts[File]);
  Revisited Result;
  Result.HiddenSyncs = Checker.hiddenSyncs();
  for (const KernelReport *Kernel : Stale)
    for (StringRef Symbol : kernelsBefore(After[File][Kernel->Symbol]))
      if (const KernelReport *Earlier = findKernel(File, Symbol))
        Checker.know(*Earlier);
  for (const KernelReport *Old : Stale) {
    KernelReport &Kernel = Result.Kernels.emplace_back(*Old);
    Function *F = (*Device)->getFunction(Kernel.Symbol);
    if (!isStale(File, Kernel))
      continue;
    if (!F || F->isDeclaration()) {
      doWithoutCode(File, Kernel);
      continue;
    }
    Kernel = Checker.check(*F, After[File][Kernel.Symbol]);
    for (const Finding &Each : Kernel.Findings) {
      Confirmed.insert(Each.Key);
      Result.Confirmed.push_back(Each.Key);
    }
  }
  return Result;
}

/// Gives the files whose turn does not matter to \p Runner. revisit does the
/// rest, and meets any failure again.
void Join::analyseAhead(ParallelRunner Runner) {
  SmallVector<std::pair<size_t, std::string>> Chosen;
  for (auto [File, Facts] : enumerate(Files)) {
    std::vector<KernelReport> Kernels = kernelsOf(File);
    SmallVector<KernelReport *> Stale = findStale(File, Kernels);
    if (Stale.empty() || Facts.Bitcode.empty() ||
        dependsOnEarlierFiles(File, Stale))
      continue;
    std::string Key = keyOf(File, Stale);
    Ahead[File] = Cache.Load(Key).value_or("");
    if (Ahead[File].empty())
      Chosen.emplace_back(File, std::move(Key));
  }
  Runner(
      Chosen.size(),
      [&](size_t Index) {
        size_t File = Chosen[Index].first;
        std::vector<KernelReport> Kernels = kernelsOf(File);
        auto Result =
            expectedToOptional(analyseAgain(File, findStale(File, Kernels)));
        return Result ? encode(*Result) : "";
      },
      [&](size_t Index, StringRef Bytes) {
        Ahead[Chosen[Index].first] = Bytes;
        Cache.Store(Chosen[Index].second, Bytes);
      });
}

Error Join::revisit(size_t File, std::vector<KernelReport> &Kernels,
                    FileOutcome &Out) {
  SmallVector<KernelReport *> Stale = findStale(File, Kernels);
  if (Stale.empty() || Files[File].Bitcode.empty()) {
    for (KernelReport *Kernel : Stale)
      doWithoutCode(File, *Kernel);
    return Error::success();
  }
  std::string Key = keyOf(File, Stale);
  auto Result = decode<Revisited>(
      !Ahead[File].empty() ? Ahead[File] : Cache.Load(Key).value_or(""));
  if (!Result) {
    if (Error Bad = analyseAgain(File, Stale).moveInto(Result))
      return Bad;
    Cache.Store(Key, encode(*Result));
  }
  for (auto [Old, New] : zip_equal(Stale, Result->Kernels))
    *Old = std::move(New);
  append_range(Out.Findings, Result->HiddenSyncs);
  Confirmed.insert_range(Result->Confirmed);
  return Error::success();
}

ProjectReport Join::run() {
  ReportBuilder Report;
  for (auto [Index, File] : enumerate(Files)) {
    FileOutcome Out{File.Skipped, File.Findings, File.Gaps};
    append_range(Out.Gaps, File.Host.Gaps);
    append_range(Out.Gaps, std::exchange(HostGaps, {}));
    std::vector<KernelReport> Kernels = kernelsOf(Index);
    if (Error Bad = revisit(Index, Kernels, Out)) {
      const Note &Why = Out.Skipped.emplace_back(
          Note{{File.File, 1, 1},
               "what depends on other files was not analysed: " +
                   toString(std::move(Bad))});
      Out.Gaps.push_back({GapReason::NotParsed, Why.Loc, "", Why.Message});
      for (KernelReport &Kernel : Kernels)
        withdrawVerdicts(Kernel, GapReason::NotParsed, Why.Message);
    }
    Report.add(File, std::move(Out), Kernels);
  }
  return Report.finish();
}

ProjectReport joinFiles(ArrayRef<FileFacts> Files, ArrayRef<Options> Opts,
                        PartCache Cache, ParallelRunner Runner) {
  Join All(Files, Opts, Cache);
  if (Runner)
    All.analyseAhead(Runner);
  return All.run();
}

} // namespace cohort
