#include "checks/device/memory/RaceReplay.h"
#include "checks/device/memory/Overlaps.h"
#include "checks/device/solve/Search.h"

using namespace llvm;

namespace cohort {

namespace {

class Replay {
public:
  Replay(const Trace &Traced, const AccessPair &Pair, const Collision &Proposed)
      : Traced(Traced), Pair(Pair), Proposed(Proposed), A(*Pair.first().Source),
        B(*Pair.second().Source),
        Threads{Proposed.FirstThread, Proposed.SecondThread},
        First(Traced, Proposed.AtFirst), Second(Traced, Proposed.AtSecond) {}

  std::optional<Conflict> run();

private:
  bool mayOrder(const Event &Sync) const;
  bool neitherDoes(Evaluator &Run, TermRef Guard) const;
  bool isClear(Evaluator &Run, unsigned Start, unsigned End, int Within) const;
  bool isUnordered();
  bool changesValue();

  const Trace &Traced;
  const AccessPair &Pair;
  const Collision &Proposed;
  const Event &A, &B;
  std::array<unsigned, 2> Threads;
  Evaluator First, Second;
};

} // namespace

bool Replay::mayOrder(const Event &Sync) const {
  if (Threads[0] / WarpSize != Threads[1] / WarpSize)
    return Sync.What->Orders && Sync.What->Group > Scope::Warp;
  // A lane has its value before it takes part in a shuffle or a vote.
  return Sync.What->Orders || (A.kind() == Prim::Read && Sync.What->isSync());
}

bool Replay::neitherDoes(Evaluator &Run, TermRef Guard) const {
  return all_of(
      Threads, [&](unsigned Thread) { return Run.value(Guard, Thread).is(0); });
}

/// Whether the threads pass no sync among these events, in one iteration of
/// \p Within and of each loop around it.
bool Replay::isClear(Evaluator &Run, unsigned Start, unsigned End,
                     int Within) const {
  return all_of(seq(Start, std::max(Start, End)), [&](unsigned Index) {
    const Event &Sync = Traced.Events[Index];
    if (!mayOrder(Sync))
      return true;
    // Few loops are meant to make no iteration, so one is no way past its
    // syncs.
    const Loop *Around = Traced.Plan.loops().getLoopFor(Sync.At->getParent());
    if (Around && !Around->contains(A.At) && !Around->contains(B.At))
      return false;
    TermRef Guard = Sync.Guard;
    for (int Loop = Sync.Loop; !Traced.encloses(Loop, Within);
         Loop = Traced.Loops[Loop].Parent)
      Guard = Traced.Loops[Loop].Entry;
    return neitherDoes(Run, Guard);
  });
}

bool Replay::isUnordered() {
  unsigned EndOfFirst = Traced.indexOf(B), StartOfSecond = EndOfFirst;
  for (int Loop = B.Loop; !Pair.sharesIteration(Traced, Loop);
       Loop = Traced.Loops[Loop].Parent) {
    const SummarisedLoop &L = Traced.Loops[Loop];
    StartOfSecond = L.FirstEvent;
    EndOfFirst = Loop == Pair.Across ? L.EndEvent : StartOfSecond;
    if (Loop != Pair.Across && !Second.value(L.Counter, 0).is(0) &&
        any_of(seq(L.FirstEvent, L.EndEvent),
               [&](unsigned Index) { return mayOrder(Traced.Events[Index]); }))
      return false;
  }
  for (int Loop = A.Loop;
       Loop != Pair.Across && !Pair.sharesIteration(Traced, Loop);
       Loop = Traced.Loops[Loop].Parent) {
    const SummarisedLoop &L = Traced.Loops[Loop];
    if (none_of(
            seq(L.FirstEvent, L.EndEvent),
            [&](unsigned Index) { return mayOrder(Traced.Events[Index]); }) ||
        neitherDoes(First, L.Continues))
      continue;
    // The loop has to end at its next test.
    Inputs Given = Proposed.AtFirst;
    ++Given.Chosen[{L.Counter, 0}];
    Evaluator Next(Traced, Given);
    if (!neitherDoes(Next, L.Continues) ||
        !isClear(Next, L.FirstEvent, L.EndEvent, Loop))
      return false;
  }
  return isClear(First, Traced.indexOf(A) + 1, EndOfFirst, A.Loop) &&
         isClear(Second, StartOfSecond, Traced.indexOf(B), B.Loop);
}

/// Whether \p Sum is floating-point arithmetic on what a summarised loop or a
/// load leaves, and \p Other a constant. No such result is always one number.
static bool isSumBesideConstant(TermRef Sum, TermRef Other) {
  return Sum && Other && Other->isConstant() && Sum->is(TermKind::Apply) &&
         is_contained({Operation::FAdd, Operation::FSub, Operation::FMax,
                       Operation::FMin},
                      Sum->Op) &&
         Sum->has(Data | Unmodelled);
}

/// Whether it matters which of the two comes first.
bool Replay::changesValue() {
  bool StoresToo = B.kind() == Prim::Read &&
                   First.value(A.Guard, Threads[1]).is(1) &&
                   First.value(A.address(), Threads[1])
                       .is(First.value(A.address(), Threads[0]).Number);
  if (A.kind() != Prim::Write || (B.kind() != Prim::Write && !StoresToo))
    return true;
  Evaluator Own(Traced, Proposed.AtFirst, /*Guessing=*/true),
      Other(Traced, StoresToo ? Proposed.AtFirst : Proposed.AtSecond,
            /*Guessing=*/true);
  TermRef Later = StoresToo ? A.data() : B.data();
  Outcome X = A.data() ? Own.value(A.data(), Threads[0]) : Outcome(),
          Y = Later ? Other.value(Later, Threads[1]) : Outcome();
  if (!Traced.Plan.hasSharedValues())
    return false;
  if (X.known() && Y.known())
    return X.Number != Y.Number;
  return isSumBesideConstant(A.data(), Later) ||
         isSumBesideConstant(Later, A.data());
}

std::optional<Conflict> Replay::run() {
  Outcome X = First.value(A.address(), Threads[0]),
          Y = Second.value(B.address(), Threads[1]);
  int64_t Address = std::max(X.Number, Y.Number);
  uint64_t Object = addresses::Shared.objectAt(Address);
  if (!First.value(A.Guard, Threads[0]).is(1) ||
      !Second.value(B.Guard, Threads[1]).is(1) || !X.known() || !Y.known() ||
      Address >= std::min(X.Number + Pair.first().Size,
                          Y.Number + Pair.second().Size) ||
      Object >= Traced.Objects.size() ||
      Address - addresses::Shared.baseOf(Object) >=
          mostBytesOf(Traced.Objects[Object]) ||
      !isAllowed(First, Threads[0]) || !isAllowed(Second, Threads[1]) ||
      !isUnordered() || !changesValue())
    return std::nullopt;
  return Conflict{{Traced.indexOf(A), Threads[0]},
                  {Traced.indexOf(B), Threads[1]},
                  Address};
}

/// The condition under which \p Sum has what a loop has added up, and not just
/// its initial value. Null if it has no such part.
static TermRef whenAccumulated(Terms &Pool, TermRef Sum) {
  for (unsigned Depth = 0; Depth < Limits.Device.PatternDepth; ++Depth) {
    if (Sum->is(TermKind::Select) && Sum->Operands[1]->isConstant())
      return Pool.negate(Sum->Operands[0]);
    if (Sum->is(TermKind::Select) && Sum->Operands[2]->isConstant())
      return Sum->Operands[0];
    if (!Sum->is(TermKind::Apply))
      break;
    Sum = Sum->Operands[0];
  }
  return nullptr;
}

std::optional<Conflict> replay(const Trace &Traced, const AccessPair &Pair,
                               Collision &Proposed) {
  if (std::optional<Conflict> Found = Replay(Traced, Pair, Proposed).run())
    return Found;
  // The solver knows nothing of floats, which a local search can steer.
  const Event &A = *Pair.first().Source, &B = *Pair.second().Source;
  if (A.Loop != B.Loop || Pair.Across != NoLoop)
    return std::nullopt;
  SmallVector<Goal> Goals = {{A.Guard, Proposed.FirstThread},
                             {B.Guard, Proposed.SecondThread}};
  if (Pair.bothStore() && A.data() && B.data() &&
      A.data()->Bits == B.data()->Bits && A.data()->Bits != 0 &&
      (A.data()->isConstant() || B.data()->isConstant())) {
    Terms &Pool = Traced.Pool;
    bool IsSecond = A.data()->isConstant();
    TermRef Own = (IsSecond ? B : A).data();
    TermRef Differs = isSumBesideConstant(Own, (IsSecond ? A : B).data())
                          ? whenAccumulated(Pool, Own)
                          : nullptr;
    Goals.push_back(
        {Differs ? Differs
                 : Pool.negate(Pool.apply(Operation::Eq, A.data(), B.data())),
         IsSecond ? Proposed.SecondThread : Proposed.FirstThread});
  }
  constexpr unsigned Seeds = 3;
  for (unsigned Seed = 0; Seed < Seeds; ++Seed)
    if (std::optional<Inputs> Given =
            satisfy(Traced, Goals, Proposed.AtFirst, Seed)) {
      Proposed.AtFirst = Proposed.AtSecond = *Given;
      return Replay(Traced, Pair, Proposed).run();
    }
  return std::nullopt;
}

bool needsNoRule(const Trace &Traced, ArrayRef<SharedAccess> All,
                 const AccessPair &Pair) {
  const SharedAccess &First = Pair.first(), &Second = Pair.second();
  const Event &A = *First.Source, &B = *Second.Source;
  auto HasAny = [](const Event &E, unsigned Traits) {
    return E.Guard->has(Traits) || E.address()->has(Traits);
  };
  // Between roles, the order of the trace is not the order in time.
  if (Traced.UsesPointToPointSync || !Traced.Rounds.empty() ||
      First.Size == 0 || Second.Size == 0 || A.Trusted || B.Trusted ||
      (atomicAfter(Traced, A) && Second.Kind != AccessKind::Write) ||
      (atomicAfter(Traced, B) && First.Kind != AccessKind::Write) ||
      (Pair.bothStore() && A.Guard->has(Data) && B.Guard->has(Data)) ||
      (!Traced.Launched.FreeArguments &&
       (HasAny(A, Parameter) || HasAny(B, Parameter))))
    return false;
  SymbolicDistance Apart = distanceOf(Traced, Pair);
  if ((Apart.Traits & (Data | Unmodelled | MayBeUndefined)) != 0)
    return false;
  if ((Apart.Traits & (Parameter | OpenEnded)) == 0)
    return true;
  // No argument carves up an object that is written in one place, or at fixed
  // addresses, so a read of it is a read of those writes.
  if (First.Kind != AccessKind::Read && Second.Kind != AccessKind::Read)
    return false;
  const SharedAccess &Write = First.Kind == AccessKind::Read ? Second : First;
  auto Writes = make_filter_range(All, [&](const SharedAccess &Other) {
    return Other.Kind != AccessKind::Read && Other.mayShareObject(Write);
  });
  return all_of(Writes,
                [](const SharedAccess &Each) {
                  return !Each.Address->has(AnyInput | OpenEnded);
                }) ||
         all_of(Writes, [&](const SharedAccess &Each) {
           return Each.Source->At == Write.Source->At &&
                  !Each.Address->has(AnyInput);
         });
}

} // namespace cohort
