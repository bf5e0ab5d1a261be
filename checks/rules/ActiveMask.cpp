// The part of cohort-warp-mask that finds __activemask() used as membership. It
// names the lanes that happen to be together, so a leader must come from it.
#include "checks/rules/Rules.h"
#include "checks/rules/Wording.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cohort {

/// The collectives on an active mask whose results a term is made of.
static void findCollectives(const Trace &Code, TermRef T,
                            DenseSet<TermRef> &Seen,
                            SetVector<const Event *> &Found) {
  if (!T || !T->has(FromActiveMask) || !Seen.insert(T).second)
    return;
  if ((T->is(TermKind::Gather) || T->is(TermKind::Shuffle)) && T->Number >= 0) {
    const Event &E = Code.Events[T->Number];
    if (E[Slot::Mask] && E[Slot::Mask]->From == Origin::ActiveMask &&
        (!E[Slot::Index] || !E[Slot::Index]->has(FromActiveMask)))
      Found.insert(&E);
  }
  for (TermRef Operand : T->Operands)
    findCollectives(Code, Operand, Seen, Found);
}

/// Whether at most one lane of each warp can get there, and always the same.
static bool isForFixedLane(const Event &E, const Event &Collective) {
  return !E.Guard->has(FromActiveMask) &&
         *E.Guard->Members != *Collective.Guard->Members &&
         all_of(E.Guard->Members->words(),
                [](uint32_t Lanes) { return popcount(Lanes) <= 1; });
}

void checkActiveMask(KernelFacts &Kernel, FindingSink &Sink) {
  const Trace &Code = Kernel.trace();
  auto TakesActiveMask = [](const Event &E) {
    return E.What->takesMask() && E[Slot::Mask] &&
           E[Slot::Mask]->From == Origin::ActiveMask;
  };
  for (const Event &E : Code.Events) {
    TermRef Value = E[Slot::Value];
    if ((E.kind() != Prim::Write && E.kind() != Prim::Atomic) || E.Trusted ||
        !Value || !Value->has(FromActiveMask))
      continue;
    DenseSet<TermRef> Seen;
    SetVector<const Event *> Sources;
    findCollectives(Code, Value, Seen, Sources);
    // What a loop carries no longer shows where it came from.
    if (Sources.empty() &&
        any_of(Seen, [](TermRef T) { return T->is(TermKind::Unknown); }))
      if (const auto First = find_if(Code.Events, TakesActiveMask);
          First != Code.Events.end())
        Sources.insert(&*First);
    for (const Event *Source : Sources) {
      const Event &Asked = Code.Events[(*Source)[Slot::Mask]->Number];
      const FunctionInfo *Library = Code.Plan.code().placeOf(*Asked.At).Library;
      // Libraries such as cooperative_groups rank the lanes by the mask.
      if (!isForFixedLane(E, *Source) || Sink.refuted(*Source->At) ||
          (Library && !StringRef(Library->Name).starts_with("__")))
        continue;
      Sink.at(Check::WarpMask, *Source->At,
              "this " + describe(Code, *Source) +
                  " takes __activemask() for its members, but a fixed lane "
                  "uses the result")
          .trail(*Asked.At,
                 "this names only the lanes that happen to be here together")
          .trail(*E.At, E.Guard->Members->describe() +
                            " use the result here as if it "
                            "stood for all of them")
          .refutes(*Source->At);
    }
  }
}

} // namespace cohort
