#include "checks/analysis/plan/Stability.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace cohort {

BarrierIntervals::BarrierIntervals(
    const DeviceCode &Code, const Function &Kernel,
    function_ref<bool(const Primitive &)> Divides) {
  unsigned Starts = 1;
  for (const BasicBlock &Block : Kernel) {
    auto &Stretches = Blocks[&Block];
    Stretches.emplace_back();
    for (const Instruction &I : Block)
      if (const Primitive *P = Code.primitiveOf(I);
          P && Divides(*P) && !operandOf(I, Slot::When)) {
        BitVector Own(++Starts);
        Stretches.emplace_back(&I, Own.set(Starts - 1));
      }
  }
  Blocks[&Kernel.getEntryBlock()].front().second.push_back(true);
  ReversePostOrderTraversal<const Function *> Order(&Kernel);
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (const BasicBlock *Block : Order)
      for (const BasicBlock *Next : successors(Block)) {
        const BitVector &Out = Blocks[Block].back().second;
        BitVector &In = Blocks[Next].front().second;
        Changed |= Out.test(In);
        In |= Out;
      }
  }
}

const BitVector &BarrierIntervals::startsOf(const Instruction &I) const {
  const auto &Stretches = Blocks.find(I.getParent())->second;
  return std::prev(std::partition_point(std::next(Stretches.begin()),
                                        Stretches.end(),
                                        [&](const Stretch &S) {
                                          return S.first->comesBefore(&I);
                                        }))
      ->second;
}

bool BarrierIntervals::share(const Instruction &A, const Instruction &B) const {
  return startsOf(A).anyCommon(startsOf(B));
}

/// A proof assumes that a hand-off between roles orders what it should.
static bool dividesBlock(const Primitive &P) {
  return (P.Orders && P.Group >= Scope::Squad && P.Kind != Prim::Matrix) ||
         P.Kind == Prim::MbarrierWait || P.Kind == Prim::Handoff;
}

StableLoads::StableLoads(const DeviceCode &Code, const Function &Kernel,
                         std::vector<Access> Writes,
                         DenseMap<const BasicBlock *, unsigned> Order)
    : InBlock(Code, Kernel, dividesBlock),
      InGrid(Code, Kernel,
             [](const Primitive &P) {
               return P.Group == Scope::Grid && P.Kind == Prim::Collective;
             }),
      Writes(std::move(Writes)), Order(std::move(Order)) {
  for (auto [Index, Write] : enumerate(this->Writes))
    for (unsigned Start : InBlock.startsOf(*Write.At).set_bits())
      WritesAfter[Start].push_back(Index);
}

Stability StableLoads::compute(const Access &Load) const {
  bool Watched = Load.Ordered && Load.Kind != Space::Shared;
  auto Overlaps = [&](const Access &Write) { return Load.mayOverlap(Write); };
  auto First = find_if(Writes, Overlaps);
  // A volatile load that the kernel does not feed waits for the host.
  if (First == Writes.end())
    return Watched ? Stability::Changing : Stability::ReadOnly;

  bool Disturbed = false;
  for (unsigned Start : InBlock.startsOf(*Load.At).set_bits())
    for (unsigned Index : WritesAfter.lookup(Start)) {
      const Access &Write = Writes[Index];
      if (!Overlaps(Write))
        continue;
      if (Load.Object && Write.Object &&
          (Watched || (Load.IsExact && Write.IsExact)))
        return Stability::Changing;
      Disturbed = true;
    }
  if (Disturbed || (Watched && any_of(Writes, [&](const Access &Write) {
                      return Overlaps(Write) &&
                             InGrid.share(*Load.At, *Write.At);
                    })))
    return Stability::Doubtful;
  const BasicBlock *Here = Load.At->getParent(),
                   *There = First->At->getParent();
  bool Earlier = Here == There ? First->At->comesBefore(Load.At)
                               : Order.lookup(There) < Order.lookup(Here);
  return Earlier || Watched ? Stability::Settled : Stability::Fresh;
}

Stability StableLoads::of(const Access &Load, Space Kind) const {
  auto [Entry, IsNew] = Known.try_emplace({Load.At, unsigned(Kind)});
  if (IsNew) {
    Access Placed = Load;
    Placed.Kind = Kind;
    if (Kind != Load.Kind)
      Placed.Object = nullptr;
    Entry->second = compute(Placed);
  }
  return Entry->second;
}

} // namespace cohort
