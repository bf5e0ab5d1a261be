#include "checks/engine/ModuleCheck.h"
#include "checks/engine/Trials.h"
#include "checks/host/FindLaunches.h"
#include "checks/model/Bitcode.h"
#include "checks/model/Encoding.h"
#include "checks/model/LoweredUnit.h"

using namespace llvm;

namespace cohort {

Error validate(const Options &Opts) { return contractsOf(Opts).takeError(); }

/// Takes from \p Host only the launches and the escaped kernels.
static FileFacts analyseDevice(Module &Device, const HostFacts &Host,
                               const Options &Opts) {
  FileFacts Facts;
  Facts.Host.EscapedKernels = Host.EscapedKernels;
  ModuleCheck Checker(Device, Opts);
  for (const Function *F : Checker.namedKernels())
    if (!is_contained(Facts.Host.EscapedKernels, F->getName()))
      Facts.Host.EscapedKernels.emplace_back(F->getName());
  StringMap<SmallVector<const Launch *>> Launches;
  for (const Launch &Each : Host.Launches)
    Launches[Each.Kernel].push_back(&Each);
  for (const std::string &Escaped : Facts.Host.EscapedKernels)
    Launches[Escaped].push_back(nullptr);

  std::vector<Function *> Entries = Checker.entries();
  Facts.LibraryKernels = Checker.countLibraryKernels();
  for (const Function *F : Checker.imports())
    Facts.Imports.push_back(F->getName().str());
  SmallVector<const Function *> ForJoin;
  for (const Function &F : Device)
    if (isExported(F)) {
      ForJoin.push_back(&F);
      Facts.Exports.push_back(F.getName().str());
    }
  for (const Function *F : Entries)
    if (!isExported(*F) &&
        (Checker.callsImport(*F) ||
         any_of(Launches[F->getName()], [](const Launch *Each) {
           return !Each || Each->Open || Each->Early;
         })))
      ForJoin.push_back(F);
  Facts.Bitcode = extractBitcode(Device, ForJoin);

  Facts.Findings = Checker.hiddenSyncs();
  for (Function *F : Entries)
    Facts.Kernels.push_back(Checker.check(*F, Launches[F->getName()]));
  Facts.Hovers = Checker.takeHovers();
  return Facts;
}

/// Most edits to host code change no launch, so the last result is kept.
static FileFacts analyseOrReuse(LoweredUnit &Unit, const HostFacts &Host,
                                const Options &Opts, PartCache Cache) {
  std::string Key = "device" + Unit.File;
  std::string Inputs = encode(Unit.DeviceHash) + encode(Host.Launches) +
                       encode(Host.EscapedKernels) + encode(Opts);
  std::string Stored = Cache.Load(Key).value_or("");
  if (StringRef Rest = Stored; Rest.consume_front(Inputs))
    if (std::optional<FileFacts> Known = decode<FileFacts>(Rest))
      return std::move(*Known);
  FileFacts Facts = analyseDevice(*Unit.Device, Host, Opts);
  Cache.Store(Key, Inputs + encode(Facts));
  return Facts;
}

FileFacts analyseFile(LoweredUnit &Unit, const Options &Opts, PartCache Cache) {
  HostFacts Host = Unit.Host ? findLaunches(*Unit.Host) : HostFacts();
  Unit.Host.reset();
  FileFacts Facts;
  if (Unit.Device) {
    Facts = Unit.DeviceHash != 0 ? analyseOrReuse(Unit, Host, Opts, Cache)
                                 : analyseDevice(*Unit.Device, Host, Opts);
    Host.EscapedKernels = std::move(Facts.Host.EscapedKernels);
  }
  Facts.Host = std::move(Host);
  Facts.File = Unit.File;
  Facts.Skipped = std::move(Unit.Skipped);
  Facts.Gaps = std::move(Unit.Gaps);
  if (Unit.Trials)
    append_range(Facts.Findings,
                 findCommonFaults(*Unit.Trials, Unit.Tried, Opts));
  return Facts;
}

} // namespace cohort
