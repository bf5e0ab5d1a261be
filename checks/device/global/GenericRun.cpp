#include "checks/device/global/GenericRun.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace cohort {

using Generic = GenericValue;

GenericRun::GenericRun(const Trace &Traced, const GridBlock &Block, int Loop,
                       int64_t Iteration)
    : Traced(Traced), Block(Block), Loop(Loop), Iteration(Iteration) {}

bool GenericRun::isSameInGrid(TermRef T) const {
  return Traced.Pool.isUniform(T) &&
         Traced.Pool.uniformity(T).Reach == Scope::Grid;
}

/// Only threads that are known to agree on it share its value.
Generic GenericRun::leaf(TermRef T, unsigned Thread, uint8_t Sources) {
  Uniformity Uniform = Traced.Pool.uniformity(T);
  bool Varies = Loop != NoLoop && Traced.encloses(Loop, Traced.loopOf(T));
  return Generic::unknown({T->Id, Uniform.Threads->Leader[Thread],
                           Uniform.Reach == Scope::Grid ? 0 : Block.Number,
                           uint64_t(Varies ? Iteration : 0)},
                          Sources);
}

/// A counter that each thread raises alike hands out its values in the order of
/// the blocks and threads.
Generic GenericRun::ticket(TermRef T, const Event &Update, unsigned Thread) {
  TermRef Amount = Update.data();
  const auto *Plain = dyn_cast<AtomicRMWInst>(Update.At);
  if (!Plain || Plain->getOperation() != AtomicRMWInst::Add || !Amount ||
      !Amount->isConstant() || Amount->Number <= 0 || Update.touchesShared())
    return leaf(T, Thread, Generic::FromData);
  const ThreadSet &Takers = *Update.Guard->Members;
  int64_t Rank = int64_t{Block.Number} * Takers.size() +
                 (Takers & ThreadSet::range(0, Thread)).size();
  return Generic::unknown({T->Id, value(Update.address(), Thread).hash(),
                           uint64_t(Iteration)},
                          Generic::FromData) +
         Generic::of(Rank * Amount->Number);
}

Generic GenericRun::input(TermRef T, unsigned Thread) {
  if (T->From == Origin::StillLooping)
    return Generic::of(1);
  if (T->From == Origin::Iteration)
    return Generic::of(T->Loop == Loop ? Iteration : 0);
  if (T->From == Origin::BlockIndex)
    return T != Block.Index ? Generic::of(0)
           : Block.IsLast   ? value(T->Operands[0], 0) + Generic::of(-1)
                            : Generic::of(Block.Value);
  if (auto Taken = Traced.Tickets.find(T); Taken != Traced.Tickets.end())
    return ticket(T, Traced.Events[Taken->second], Thread);
  bool IsSize = !T->has(Data) && T->Bits >= 32 && T->From != Origin::Real &&
                (T->has(BlockPosition) || T->Max >= WarpSize);
  return leaf(T, Thread, IsSize ? 0 : Generic::FromData);
}

/// In a loop's first iteration, its variables have their first values.
Generic GenericRun::unknown(TermRef T, unsigned Thread) {
  int Around = T->From == Origin::LoopValue ? Traced.loopOf(T) : NoLoop;
  if (Around != NoLoop && (Around != Loop || Iteration == 0))
    for (const LoopVariable &Each : Traced.Loops[Around].Variables)
      if (Each.Havocked == T)
        return T == Each.Head || T->Bits == 1 ? value(Each.First, Thread)
                                              : Generic::of(0);
  return leaf(T, Thread, Generic::FromUnknown);
}

/// Only a value that one store passes to the block is followed.
Generic GenericRun::loadShared(TermRef T, unsigned Thread) {
  TermRef Address = T->Operands[0];
  if (T->Event == NoEvent || !Address->isConstant())
    return leaf(T, Thread, Generic::FromUnknown);
  const Event &Read = Traced.Events[T->Event];
  for (unsigned Index : reverse(Traced.SharedWrites)) {
    const Event &Write = Traced.Events[Index];
    if (Index > unsigned(T->Event) ||
        (Write.address()->isConstant() && Write.address() != Address))
      continue;
    unsigned Writer = Write.Guard->Members->first();
    if (Write.kind() == Prim::Write && Write.address() == Address &&
        Write.Loop == Read.Loop && Write.data() &&
        Write.data()->Bits == T->Bits && Write.Guard->Members->size() == 1 &&
        Traced.Pool.implies(
            Read.Guard, Traced.Pool.inSomeOf(
                            Write.Guard, Traced.Pool.everyone(), Scope::Block)))
      return value(Write.data(), Writer);
    break;
  }
  return leaf(T, Thread, Generic::FromUnknown);
}

Generic GenericRun::load(TermRef T, unsigned Thread) {
  if (T->From == Origin::SharedMemory)
    return loadShared(T, Thread);
  Generic Address = value(T->Operands[0], Thread);
  // A member of a parameter, or a size that is kept on the device.
  bool IsSize = T->Identity == 0 && T->Bits >= 32 && T->From != Origin::Real &&
                isSameInGrid(T) && Traced.loopOf(T) == NoLoop;
  return Generic::unknown(
      {Address.hash(), T->Bits, uint64_t(T->Identity)},
      IsSize ? 0
             : Generic::FromData | (Address.Sources & Generic::FromUnknown));
}

/// One of two values, as \p Key decides. Choices between the same two pointers
/// keep the distances of their offsets.
static Generic either(const Generic &Key, const Generic &A, const Generic &B) {
  if (A.key() == B.key())
    return A;
  uint8_t Sources = Key.Sources | A.Sources | B.Sources;
  // Lanes that compare their values, as in a maximum, may end up with the same.
  if (Key.has(Generic::FromOtherLane))
    Sources |= Generic::FromUnknown;
  return Generic::unknown(
             {Key.hash(), A.Rest, B.Rest, uint64_t(A.Number) - B.Number},
             Sources) +
         Generic::of(A.Number);
}

Generic GenericRun::choose(TermRef T, unsigned Thread) {
  Generic If = value(T->Operands[0], Thread);
  if (If.isNumber())
    return value(T->Operands[If.Number != 0 ? 1 : 2], Thread);
  Generic Then = value(T->Operands[1], Thread);
  return either(If, Then, value(T->Operands[2], Thread));
}

GenericRun::Test GenericRun::compare(TermRef T, unsigned Thread) {
  TermRef Left = T->Operands[0], Right = T->Operands[1];
  Generic A = value(Left, Thread), B = value(Right, Thread);
  if (A.isNumber() && B.isNumber())
    return {Generic::of(*fold(T->Op, 1, Left->Bits, A.Number, B.Number))};
  // The terms cancel what the two have in common, and so keep the sign.
  Generic Lead = A.isNumber() || B.isNumber()
                     ? B + -A
                     : value(Traced.Pool.subtract(Right, Left), Thread);
  bool IsEquation = T->Op == Operation::Eq;
  if (Lead.isNumber())
    return {Generic::of(IsEquation ? Lead.Number == 0 : Lead.Number > 0)};
  Generic Open = Generic::unknown({uint64_t(T->Op), Lead.hash()},
                                  Lead.Sources | Generic::FromData);
  if (!Lead.isSize())
    return {Open};
  uint64_t Size = Lead.Sign < 0 ? (-Lead).Rest : Lead.Rest;
  if (IsEquation)
    return isSameInGrid(T) && !T->has(BlockPosition | LoopCount)
               ? Test{Open, Size}
               : Test{Generic::of(0)};
  if (Lead.Sign == 0)
    return {Open};
  auto IsNegative = [](const Generic &V) {
    return V.isNumber() ? V.Number < 0 : V.Sign < 0;
  };
  if (T->Op == Operation::ULt && IsNegative(A) != IsNegative(B))
    return {Generic::of(IsNegative(B))};
  // The launch may keep a size small.
  if (A.isNumber() && Right->Min >= 0 && Right->Max <= A.Number)
    return {Generic::of(0)};
  if (B.isNumber() && Left->Min >= 0 && Left->Max < B.Number)
    return {Generic::of(1)};
  return {Generic::of(Lead.Sign > 0), Size, -Lead.Sign * Lead.Number};
}

static bool comparesIntegers(TermRef T) {
  return T->is(TermKind::Apply) && T->Operands.size() == 2 &&
         T->Operands[0]->Bits > 1 &&
         is_contained({Operation::Eq, Operation::ULt, Operation::SLt}, T->Op);
}

GenericRun::Test GenericRun::test(TermRef Atom, unsigned Thread) {
  return comparesIntegers(Atom) ? compare(Atom, Thread)
                                : Test{value(Atom, Thread)};
}

/// Nothing if the result is no polynomial in the operands.
static std::optional<Generic> applyToSizes(Operation Op, unsigned Bits,
                                           const Generic &A, const Generic &B) {
  using O = Operation;
  bool ByConstant = A.isSize() && B.isNumber();
  // A small number is below any size.
  bool IsBelow = A.isNumber() && A.Number >= 0 && B.isSize() && B.Sign > 0;
  Generic Lead = B + -A;
  switch (Op) {
  case O::Add:
    return A + B;
  case O::Mul:
    return A * B;
  case O::ZExt:
  case O::SExt:
    return A;
  case O::Trunc:
    return Bits >= 32 ? std::optional(A) : std::nullopt;
  case O::UDiv:
  case O::SDiv:
    if (ByConstant && B.Number > 0)
      return A.dividedBy(B.Number);
    return IsBelow ? std::optional(Generic::of(0)) : std::nullopt;
  case O::URem:
  case O::SRem:
    if (ByConstant && B.Number > 0)
      return Generic::of(A.Number - floorDivide(A.Number, B.Number) * B.Number);
    return IsBelow ? std::optional(A) : std::nullopt;
  case O::LShr:
  case O::AShr:
    if (ByConstant && uint64_t(B.Number) < 31)
      return A.dividedBy(int64_t{1} << B.Number);
    return std::nullopt;
  case O::Shl:
    return A * Generic::unknown({uint64_t(Op), B.hash()}, B.Sources);
  case O::And:
    if (ByConstant && B.Number < 0)
      return A + Generic::of((A.Number & B.Number) - A.Number);
    return IsBelow && B.Number == -1 ? std::optional(A) : std::nullopt;
  case O::SMin:
  case O::UMin:
  case O::SMax:
  case O::UMax:
    if (!Lead.isNumber() && (!Lead.isSize() || Lead.Sign == 0))
      return std::nullopt;
    return (Lead.isNumber() ? Lead.Number > 0 : Lead.Sign > 0) ==
                   (Op == O::SMin || Op == O::UMin)
               ? A
               : B;
  default:
    return std::nullopt;
  }
}

Generic GenericRun::apply(TermRef T, unsigned Thread) {
  if (comparesIntegers(T))
    return compare(T, Thread).Holds;
  SmallVector<Generic, 2> Of;
  for (TermRef Operand : T->Operands)
    Of.push_back(value(Operand, Thread));
  if (T->Bits != 0 && T->is(TermKind::Apply) && T->Op != Operation::Opaque) {
    if (Of.front().isNumber() && Of.back().isNumber()) {
      if (std::optional<int64_t> Result =
              fold(T->Op, T->Bits, T->Operands[0]->Bits, Of.front().Number,
                   Of.back().Number))
        return Generic::of(*Result);
    } else if (std::optional<Generic> Result =
                   applyToSizes(T->Op, T->Bits, Of.front(), Of.back())) {
      return *Result;
    }
  }
  SmallVector<uint64_t, 6> Key;
  uint8_t Sources = 0;
  for (const Generic &Each : Of) {
    Key.push_back(Each.hash());
    Sources |= Each.Sources;
  }
  if (commutes(T->Op))
    sort(Key);
  Key.append({uint64_t(T->Op), T->Bits,
              T->Op == Operation::Opaque ? uint64_t(T->Identity) : 0});
  // A function of sizes alone, such as their quotient, is another size.
  if (T->Bits < 32 || !isSameInGrid(T) || T->Op == Operation::And)
    Sources |= Generic::FromData;
  // What a function without a model makes of plain numbers is not free.
  if (all_of(Of, std::mem_fn(&Generic::isNumber)))
    Sources |= Generic::FromUnknown;
  return Generic::unknown(Key, Sources);
}

Generic GenericRun::compute(TermRef T, unsigned Thread) {
  switch (T->Kind) {
  case TermKind::Input:
    return input(T, Thread);
  case TermKind::Select:
  case TermKind::Decision:
    return choose(T, Thread);
  case TermKind::Load:
    return load(T, Thread);
  case TermKind::Shuffle: {
    Generic Source = value(T->Operands[1], Thread);
    if (!Source.isNumber() || uint64_t(Source.Number) >= Traced.Pool.threads())
      return leaf(T, Thread, Generic::FromUnknown);
    Generic Passed = value(T->Operands[0], Source.Number);
    if (Passed.has(Generic::FromData))
      Passed.Sources |= Generic::FromOtherLane;
    return Passed;
  }
  case TermKind::AssumedUniform:
    return value(T->Operands[0],
                 Traced.Pool.uniformity(T).Threads->Leader[Thread]);
  case TermKind::RootOnly:
    return value(T->Operands[0], Thread);
  case TermKind::Apply:
  case TermKind::Tuple:
    return apply(T, Thread);
  default:
    return unknown(T, Thread);
  }
}

Generic GenericRun::value(TermRef T, unsigned Thread) {
  if (T->is(TermKind::Linear) || T->is(TermKind::Threads)) {
    Generic Sum = Generic::of(T->at(Thread));
    for (auto [Operand, Factor] : zip(T->Operands, T->Factors))
      Sum = Sum + value(Operand, Thread) * Generic::of(Factor);
    if (T->Bits > 1)
      Sum.Number = wrap(Sum.Number, T->Bits);
    return Sum;
  }
  unsigned Leader = Traced.Pool.uniformity(T).Threads->Leader[Thread];
  if (const Generic *Found = Known.find(T, Leader))
    return *Found;
  Generic Result = compute(T, Thread);
  if (Block.FilledSize != 0 && Result.Rest == Block.FilledSize)
    Result = Generic::of(Result.Number + Traced.Launched.Block[0]);
  Known.set(T, Leader, Result);
  return Result;
}

bool GenericRun::satisfy(TermRef Truth, unsigned Thread, Conditions &Own,
                         const Conditions &Others) {
  while (Truth->is(TermKind::Decision)) {
    TermRef Atom = Truth->Operands[0];
    Generic Then = value(Truth->Operands[1], Thread),
            Else = value(Truth->Operands[2], Thread);
    Test Tested = test(Atom, Thread);
    bool Holds = Tested.Holds.Number != 0;
    if (Tested.Holds.isNumber()) {
      if (Tested.Size != 0 && !(Holds ? Else : Then).is(1)) {
        int64_t &Need =
            Own.Needs.try_emplace(Tested.Size, Tested.Need).first->second;
        Need = std::max(Need, Tested.Need);
      }
    } else if (Then.is(1) && Else.is(1)) {
      Holds = true;
    } else {
      uint64_t Key = Tested.Holds.Rest;
      auto Theirs = Others.Choices.find(Key);
      Holds = Own.Choices
                  .try_emplace(Key, Theirs != Others.Choices.end()
                                        ? Theirs->second
                                        : Else.is(0) || Then.is(1))
                  .first->second;
      if (Holds && Tested.Size != 0)
        Own.Pinned.push_back(Tested.Size);
      Own.TestsFlag |= isSameInGrid(Atom);
      if (Tested.Holds.has(Generic::FromUnknown))
        Own.Unknown.push_back(Key);
    }
    Truth = Truth->Operands[Holds ? 1 : 2];
  }
  return Truth->at(Thread) != 0;
}

} // namespace cohort
