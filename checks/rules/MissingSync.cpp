#include "checks/rules/Rules.h"
#include "checks/rules/Wording.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cohort {

static StringRef verbFor(const Event &E) {
  return E.kind() == Prim::Read         ? "reads"
         : E.kind() == Prim::Atomic     ? "updates"
         : E.kind() == Prim::Collective ? "uses"
                                        : "writes";
}

static std::string describe(const Trace &Code, Conflict::Side Who,
                            int64_t Address) {
  const Event &E = Code.Events[Who.Event];
  if (E.kind() == Prim::Collective)
    return formatv("thread {0} uses '{1}' as the storage of '{2}'", Who.Thread,
                   nameOf(Code.Objects[addresses::Shared.objectAt(Address)]),
                   E.What->Name);
  return formatv("thread {0} {1} {2}", Who.Thread, verbFor(E),
                 describeElement(Code, Address));
}

/// Conflicts on one object that share an access, or that no barrier parts, come
/// of one missing barrier.
static bool isSameFault(const Trace &Code, const Conflict &A,
                        const Conflict &B) {
  auto At = [&](Conflict::Side Who) { return Code.Events[Who.Event].At; };
  auto [Low, High] = std::minmax(A.Second.Event, B.Second.Event);
  if (addresses::Shared.objectAt(A.Address) !=
      addresses::Shared.objectAt(B.Address))
    return false;
  return is_contained({At(A.First), At(A.Second)}, At(B.First)) ||
         is_contained({At(A.First), At(A.Second)}, At(B.Second)) ||
         none_of(seq(Low, High),
                 [&](unsigned I) { return Code.Events[I].What->Orders; });
}

/// A library answers for the accesses within one call of it.
static bool isUsersFault(const Trace &Code, const Event &A, const Event &B) {
  Place X = Code.Plan.code().placeOf(*A.At),
        Y = Code.Plan.code().placeOf(*B.At);
  bool Internal =
      A.What->isAccess() && B.What->isAccess() && X.Library && X.Loc == Y.Loc;
  return !A.What->isMbarrier() && !B.What->isMbarrier() && !Internal;
}

void checkMissingSync(KernelFacts &Kernel, FindingSink &Sink) {
  const Trace &Code = Kernel.trace();
  checkClusterMemory(Kernel, Sink);
  if (Code.SharedWrites.empty())
    return;
  constexpr size_t MostNotes = 10;
  std::vector<std::pair<Conflict, Report>> Known;
  for (Run &Each : Kernel.runs()) {
    std::vector<Conflict> Races = Each.schedule().Conflicts;
    stable_sort(Races, [](auto &A, auto &B) {
      return A.Second.Event < B.Second.Event;
    });
    for (const Conflict &Race : Races) {
      const Event &A = Kernel.event(Race.First.Event),
                  &B = Kernel.event(Race.Second.Event);
      if (!isUsersFault(Code, A, B))
        continue;
      auto Same = find_if(
          Known, [&](auto &Old) { return isSameFault(Code, Old.first, Race); });
      if (Same != Known.end()) {
        Report Found = Same->second;
        for (const Event *E : {&A, &B})
          if (SourceLoc Loc = Code.Plan.code().placeOf(*E->At).Loc;
              Found.finding().Notes.size() < MostNotes &&
              !Found.mentionsLineOf(Loc))
            Found.note(Loc, "this access is unordered too");
        Known.emplace_back(Race, Found);
        continue;
      }
      bool OneWarp =
          Race.First.Thread / WarpSize == Race.Second.Thread / WarpSize;
      Report Found =
          Sink.at(Check::MissingSync, *B.At,
                  formatv("{0} with no barrier since thread {1} {2} it",
                          describe(Code, Race.Second, Race.Address),
                          Race.First.Thread, verbFor(A)));
      Found
          .trail(*A.At,
                 describe(Code, Race.First, Race.Address) + " here" +
                     (OneWarp ? "; the lanes of a warp need not run in lockstep"
                              : ""))
          .example(Each.values(), {A[Slot::Address], B[Slot::Address]});
      if (std::optional<Insertion> Fix = barrierBetween(Code, A, B))
        Found.finding().Fix.push_back(*Fix);
      Known.emplace_back(Race, Found);
    }
  }
}

} // namespace cohort
