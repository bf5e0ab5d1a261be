#include "checks/engine/ModuleCheck.h"
#include "checks/engine/Trials.h"
#include "checks/host/FindLaunches.h"
#include "checks/model/Bitcode.h"
#include "checks/model/LoweredUnit.h"

using namespace llvm;

namespace cohort {

Error validate(const Options &Opts) { return contractsOf(Opts).takeError(); }

FileFacts analyseFile(LoweredUnit &Unit, const Options &Opts) {
  FileFacts Facts;
  Facts.File = Unit.File;
  Facts.Skipped = std::move(Unit.Skipped);
  Facts.Gaps = std::move(Unit.Gaps);
  if (Unit.Trials)
    Facts.Findings = findCommonFaults(*Unit.Trials, Unit.Tried, Opts);
  if (Unit.Host)
    Facts.Host = findLaunches(*Unit.Host);
  Unit.Host.reset();
  if (!Unit.Device)
    return Facts;

  ModuleCheck Checker(*Unit.Device, Opts);
  for (const Function *F : Checker.namedKernels())
    if (!is_contained(Facts.Host.EscapedKernels, F->getName()))
      Facts.Host.EscapedKernels.emplace_back(F->getName());
  StringMap<SmallVector<const Launch *>> Launches;
  for (const Launch &Each : Facts.Host.Launches)
    Launches[Each.Kernel].push_back(&Each);
  for (const std::string &Escaped : Facts.Host.EscapedKernels)
    Launches[Escaped].push_back(nullptr);

  std::vector<Function *> Entries = Checker.entries();
  Facts.LibraryKernels = Checker.countLibraryKernels();
  for (const Function *F : Checker.imports())
    Facts.Imports.push_back(F->getName().str());
  SmallVector<const Function *> ForJoin;
  for (const Function &F : *Unit.Device)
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
  Facts.Bitcode = extractBitcode(*Unit.Device, ForJoin);

  append_range(Facts.Findings, Checker.hiddenSyncs());
  for (Function *F : Entries)
    Facts.Kernels.push_back(Checker.check(*F, Launches[F->getName()]));
  Facts.Hovers = Checker.takeHovers();
  return Facts;
}

} // namespace cohort
