#include "checks/analysis/Rendezvous.h"

using namespace llvm;

namespace cohort {

const Event *nextSync(Evaluator &Run, unsigned From, int Step, unsigned Thread,
                      std::optional<Prim> Kind) {
  ArrayRef<Event> Events = Run.trace().Events;
  for (size_t At = From + Step; At < Events.size(); At += Step) {
    const Event &E = Events[At];
    if (E.What->isSync() && E.What->Group > Scope::Thread &&
        Kind.value_or(E.kind()) == E.kind() && Run.value(E.Guard, Thread).is(1))
      return &E;
  }
  return nullptr;
}

bool meetsElsewhere(Evaluator &Run, unsigned EventIndex, unsigned Caller,
                    unsigned Absent) {
  const Event &E = Run.trace().Events[EventIndex];
  bool IsBarrier = E.kind() == Prim::Barrier;
  Slot Name = IsBarrier ? Slot::Index : Slot::Mask;
  return any_of(std::array{1, -1}, [&](int Step) {
    // A role does much else before it comes to the barrier.
    const Event *Twin =
        nextSync(Run, EventIndex, Step, Absent,
                 IsBarrier ? std::optional(E.kind()) : std::nullopt);
    return Twin && Twin->kind() == E.kind() && Twin->What->How == E.What->How &&
           Run.value(Twin->Guard, Caller).is(0) && E[Name] && (*Twin)[Name] &&
           Run.value((*Twin)[Name], Absent)
               .is(Run.value(E[Name], Caller).Number);
  });
}

} // namespace cohort
