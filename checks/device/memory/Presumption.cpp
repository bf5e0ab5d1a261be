// Threads agree on what they load if no write races with the load. That may be
// assumed while it is being proved: up to the first race it is true, so the
// trace would show that race.

#include "checks/device/memory/Memory.h"
#include "checks/device/memory/RaceProver.h"
#include "checks/device/symex/Execute.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace cohort {

/// The presumed loads that are not proved to be ordered with every write.
static DenseSet<const Instruction *> racingLoads(const Trace &Traced,
                                                 Solver &Engine) {
  const DenseSet<const Instruction *> &Presumed = Traced.Trust.Presumed;
  RaceProver Prover(Traced, judgeSites(Traced, /*Refute=*/false));
  if (Prover.obstacle())
    return Presumed;
  DenseSet<const Instruction *> Racing;
  for (const SharedAccess &Each : Prover.accesses())
    if (Presumed.contains(Each.Source->At) && Prover.meetsAsyncWrite(Each))
      Racing.insert(Each.Source->At);
  auto LoadsOf = [&](const AccessPair &Pair) {
    SmallVector<const Instruction *> Loads;
    for (const SharedAccess *Each :
         concat<const SharedAccess *const>(Pair.First, Pair.Second))
      if (Presumed.contains(Each->Source->At))
        Loads.push_back(Each->Source->At);
    return Loads;
  };
  Prover.solve(Engine, Engine.Left.ForLoads, /*Refute=*/false,
               [&](const AccessPair &Pair) {
                 // One open pair is enough to give a load up.
                 if (!Prover.open().empty())
                   Racing.insert_range(LoadsOf(Prover.open().back()));
                 return any_of(LoadsOf(Pair), [&](const Instruction *Load) {
                   return !Racing.contains(Load);
                 });
               });
  for (const AccessPair &Pair : Prover.open())
    Racing.insert_range(LoadsOf(Pair));
  return Racing;
}

const Limit *executePresuming(std::unique_ptr<Trace> &Out,
                              const KernelPlan &Plan,
                              const LaunchConfig &Launched, Solver &Engine,
                              uint32_t &TermCount) {
  LoadTrust Trust;
  // What mbarriers order cannot be proved yet.
  Trust.PresumesDisturbed =
      Plan.hasAccesses() &&
      none_of(Plan.primitives(), [&](const Instruction *I) {
        return Plan.code().primitiveOf(*I)->isMbarrier();
      });
  for (unsigned Round = 1;; ++Round) {
    const Limit *Spent = execute(Out, Plan, Launched, Trust);
    TermCount = Out->Pool.size();
    Out->Trust.PresumesDisturbed = false;
    if (Out->Trust.Presumed.empty())
      return Spent;
    Trust = {};
    if (Spent)
      continue;
    DenseSet<const Instruction *> Racing = racingLoads(*Out, Engine);
    if (Out->Pool.exhausted())
      continue;
    if (Racing.empty())
      return nullptr;
    if (Round < Limits.Device.Presumptions)
      Trust.Presumed = set_difference(Out->Trust.Presumed, Racing);
  }
}

} // namespace cohort
