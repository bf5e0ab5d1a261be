// Which store a load from shared memory reads.
#include "checks/device/solve/Evaluator.h"
#include "checks/device/term/Addresses.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace cohort {

const Evaluator::Writes &Evaluator::writesOf(unsigned EventIndex, Actor Block) {
  if (auto Found = Stores.find({EventIndex, Block}); Found != Stores.end())
    return Found->second;
  const Event &E = Traced.Events[EventIndex];
  TermRef Address = E.address();
  Writes Result;
  for (unsigned Thread : *E.Guard->Members) {
    --Fuel;
    Outcome Runs = value(E.Guard, Block + Thread);
    Outcome Place = Runs.is(0) ? Runs : value(Address, Block + Thread);
    if (Runs.is(0))
      continue;
    if (Place.known() &&
        (E.kind() == Prim::Write || E.kind() == Prim::Atomic)) {
      Result.Places.emplace_back(Place.Number,
                                 Runs.known() ? Thread : ThreadSet::None);
      continue;
    }
    int64_t Near = Place.known() ? Place.Number : Address->at(Thread);
    Result.Anywhere |= !addresses::Shared.contains(Near);
    if (!is_contained(Result.DoubtfulObjects, addresses::Shared.objectAt(Near)))
      Result.DoubtfulObjects.push_back(addresses::Shared.objectAt(Near));
  }
  sort(Result.Places);
  return Stores[{EventIndex, Block}] = std::move(Result);
}

Evaluator::Found Evaluator::findStore(TermRef Load, Actor Who) {
  Outcome Address = value(Load->Operands[0], Who);
  // Between roles, the order of the trace is not the order in time.
  if (!Address.known() || !addresses::Shared.contains(Address.Number) ||
      Traced.UsesPointToPointSync || Load->Event == NoEvent)
    return {};
  uint64_t Object = addresses::Shared.objectAt(Address.Number);
  int64_t End = Address.Number + Load->Bits / 8;
  int Loop = Traced.Events[Load->Event].Loop;
  // What atomics have added since the store.
  uint64_t Added = 0;
  bool IsCounted = true;
  for (auto At = upper_bound(Traced.SharedWrites, unsigned(Load->Event));
       At != Traced.SharedWrites.begin() && --Fuel > 0;) {
    const Event &E = Traced.Events[*--At];
    if (Loop != NoLoop && E.Loop != Loop)
      return {};
    if (std::optional<uint64_t> Other =
            Traced.WrittenObjects[At - Traced.SharedWrites.begin()];
        Other && Other != Object)
      continue;
    // Iterations that the trace does not show may have written anywhere in it.
    if (E.Loop != Loop && !reach(Traced.Loops[E.Loop].Entry).Possible.empty())
      return {};
    const Writes &Done = writesOf(*At, Who - threadOf(Who));
    if (Done.Anywhere || is_contained(Done.DoubtfulObjects, Object))
      return {};
    if (Done.Places.empty())
      continue;
    int64_t Size = E.get<AccessEvent>().SizeInBytes;
    auto Hit =
        lower_bound(Done.Places, std::pair(Address.Number - Size + 1, 0U));
    if (Hit == Done.Places.end() || Hit->first >= End)
      continue;
    // An update of what was never written leaves it undefined.
    if (const auto *Update = dyn_cast<AtomicRMWInst>(E.At);
        Update && Update->getOperation() != AtomicRMWInst::Xchg) {
      bool Adds = Update->getOperation() == AtomicRMWInst::Add &&
                  Size * 8 == Load->Bits;
      for (; Hit != Done.Places.end() && Hit->first < End; ++Hit) {
        Outcome Amount =
            Adds && Hit->first == Address.Number &&
                    Hit->second != ThreadSet::None
                ? value(E.data(), Who - threadOf(Who) + Hit->second)
                : Outcome();
        IsCounted &= Amount.known();
        Added += Amount.Number;
      }
      continue;
    }
    TermRef Value = E.data();
    if (!IsCounted || E.kind() != Prim::Write ||
        Hit->second == ThreadSet::None || Hit->first != Address.Number ||
        !Value || Value->Bits != Load->Bits)
      return {};
    return {Outcome::Known, Value, Who - threadOf(Who) + Hit->second, Added};
  }
  return {Fuel > 0 && Loop == NoLoop ? Outcome::Undefined : Outcome::Unknown};
}

std::optional<std::pair<TermRef, Actor>> Evaluator::sourceOf(TermRef Load,
                                                             Actor Who) {
  Found Store = findStore(Load, Who);
  if (!Store.Value)
    return std::nullopt;
  return std::pair(Store.Value, Store.Writer);
}

} // namespace cohort
