#include "checks/host/term/Term.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace cohort::host {

std::optional<Operation> operationOf(Op Kind) {
  switch (Kind) {
  case Op::Equal:
    return Operation::Eq;
  case Op::SignedLess:
    return Operation::SLt;
  case Op::UnsignedLess:
    return Operation::ULt;
  case Op::ZeroExtend:
    return Operation::ZExt;
  case Op::SignExtend:
    return Operation::SExt;
  case Op::Truncate:
    return Operation::Trunc;
  case Op::Add:
    return Operation::Add;
  case Op::Mul:
    return Operation::Mul;
  case Op::SDiv:
    return Operation::SDiv;
  case Op::UDiv:
    return Operation::UDiv;
  case Op::SRem:
    return Operation::SRem;
  case Op::URem:
    return Operation::URem;
  case Op::Shl:
    return Operation::Shl;
  case Op::LShr:
    return Operation::LShr;
  case Op::AShr:
    return Operation::AShr;
  case Op::And:
    return Operation::And;
  case Op::Or:
    return Operation::Or;
  case Op::Xor:
    return Operation::Xor;
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> compute(Op Kind, unsigned Bits, unsigned From, int64_t A,
                               int64_t B) {
  // The host does not clamp the amount of a shift, as a GPU does.
  if (isShift(Kind) && asUnsigned(B, From) >= From)
    return std::nullopt;
  switch (Kind) {
  case Op::Not:
    return A == 0;
  case Op::Offset:
    return fold(Operation::Add, Bits, From, A, B);
  case Op::Sub:
    return fold(Operation::Add, Bits, From, A, wrap(-uint64_t(B), From));
  case Op::Concat:
    return wrap(asUnsigned(A, From) | uint64_t(B) << From, Bits);
  default:
    if (std::optional<Operation> Shared = operationOf(Kind))
      return fold(*Shared, Bits, From, A, B);
    return std::nullopt;
  }
}

bool overflows(Op Kind, int64_t A, int64_t B, unsigned Bits) {
  Wide Exact = Kind == Op::Mul   ? Wide(A) * B
               : Kind == Op::Add ? Wide(A) + B
               : Kind == Op::Sub ? Wide(A) - B
                                 : 0;
  return !Range::all(Bits).contains(Exact);
}

void walk(const Term *Root, function_ref<bool(const Term *)> Visit) {
  SmallPtrSet<const Term *, 16> Seen;
  SmallVector<const Term *, 16> Work = {Root};
  while (!Work.empty()) {
    const Term *T = Work.pop_back_val();
    if (T && !T->isConstant() && Seen.insert(T).second && Visit(T))
      Work.append(T->Ops.rbegin(), T->Ops.rend());
  }
}

size_t addLeaves(const Term *T, LeafSet &Leaves) {
  size_t Count = 0;
  walk(T, [&](const Term *Inner) {
    ++Count;
    if (Inner->isLeaf())
      Leaves.insert(Inner);
    return !Inner->isLeaf();
  });
  return Count;
}

static uint32_t hashOf(const Term &T) {
  constexpr uint64_t Mixer = 0x9e3779b97f4a7c15;
  uint64_t Hash = uint64_t(T.Value) * Mixer + (unsigned(T.Kind) << 8) + T.Bits +
                  reinterpret_cast<uintptr_t>(T.Source);
  for (const Term *Operand : T.Ops)
    Hash = (Hash ^ (Hash >> 29) ^ reinterpret_cast<uintptr_t>(Operand)) * Mixer;
  return Hash >> 32;
}

static bool isSame(const Term &A, const Term &B) {
  return A.Kind == B.Kind && A.Bits == B.Bits && A.Value == B.Value &&
         A.Ops == B.Ops && A.Source == B.Source && A.NoWrap == B.NoWrap;
}

Term *TermPool::create(const Term &Shape) {
  assert(Shape.Bits <= 64 && "a wider value is a run of bytes");
  Term *T = new (Arena) Term(Shape);
  T->Id = Count++;
  T->Users = {};
  Work += 2;
  bool IsOpaque = T->is(Op::Symbol) || T->is(Op::Contents);
  for (const Term *Operand : T->Ops) {
    if (!Operand)
      continue;
    T->Newest = std::max(T->Newest, Operand->Newest);
    if (IsOpaque)
      continue;
    T->Traits |= Operand->Traits;
    T->Depth = std::max<unsigned>(T->Depth, Operand->Depth + 1);
  }
  if (T->Bits == 1)
    T->Traits &= ~Addresses;
  if (T->is(Op::Constant) || T->is(Op::Address))
    T->Alternatives = 1;
  else if (T->is(Op::Offset) && T->Ops[1]->isConstant())
    T->Alternatives = T->Ops[0]->Alternatives;
  else if (T->is(Op::Choice) && T->Ops[1]->Alternatives &&
           T->Ops[2]->Alternatives) {
    unsigned Sum = T->Ops[1]->Alternatives + T->Ops[2]->Alternatives;
    T->Alternatives = Sum <= Limits.Host.FoldedAlternatives ? Sum : 0;
  }
  return T;
}

const Term *TermPool::intern(const Term &Shape) {
  ++Work;
  const Term *Newest =
      *max_element(Shape.Ops, [](const Term *A, const Term *B) {
        return B && (!A || A->Id < B->Id);
      });
  const Term *&Known =
      (Newest ? Newest->Users : Leaves)
          .placeFor(
              hashOf(Shape),
              [&](const Term &Old) { return isSame(Old, Shape); }, Arena);
  if (Known)
    return Known;
  const Term *T = create(Shape);
  if (T->Depth > Limits.Host.TermDepth && !T->has(Addresses))
    return symbol(T->Bits, T->Traits | Lost | LargeValue);
  return Known = T;
}

const Term *TermPool::node(Op Kind, unsigned Bits,
                           std::array<const Term *, 3> Ops, int64_t Value,
                           bool NoWrap) {
  Term Shape;
  Shape.Kind = Kind;
  Shape.Bits = Bits;
  Shape.Ops = Ops;
  Shape.Value = Value;
  Shape.NoWrap = NoWrap;
  return intern(Shape);
}

const Term *TermPool::constant(int64_t Value, unsigned Bits) {
  return node(Op::Constant, Bits, {}, wrap(Value, Bits));
}

const Term *TermPool::symbol(unsigned Bits, unsigned Traits,
                             const Value *Source, ArrayRef<const Term *> From) {
  Term Shape;
  Shape.Kind = Op::Symbol;
  Shape.Bits = Bits;
  Shape.Traits = Traits & ~Addresses;
  Shape.Source = Source;
  Shape.Newest = Count;
  copy(From.take_front(Shape.Ops.size()), Shape.Ops.begin());
  return create(Shape);
}

const Term *TermPool::symbol(unsigned Bits, unsigned Traits,
                             const Range &Bounds, const Term *From) {
  Term Shape;
  Shape.Kind = Op::Symbol;
  Shape.Bits = Bits;
  Shape.Traits = Traits & ~Addresses;
  Shape.Newest = Count;
  Shape.Ops[0] = From;
  Shape.Bounds = new (Arena) Range(Bounds);
  return create(Shape);
}

static Term addressShape(const Value *Source, int64_t Size) {
  Term Shape;
  Shape.Kind = Op::Address;
  Shape.Bits = 64;
  Shape.Traits = Addresses;
  Shape.Source = Source;
  Shape.Value = Size;
  return Shape;
}

const Term *TermPool::allocate(int64_t Size, const Value *Source) {
  Term *T = create(addressShape(Source, Size));
  T->Newest = T->Id;
  return T;
}

const Term *TermPool::address(const Value *Source, int64_t Size) {
  return intern(addressShape(Source, Size));
}

const Term *TermPool::contents(const Term *Base, const Term *Epoch,
                               unsigned Traits) {
  Term Shape;
  Shape.Kind = Op::Contents;
  Shape.Ops = {Base, Epoch};
  Shape.Traits = Traits & ~Addresses;
  return intern(Shape);
}

const Term *TermPool::initializer(const Value *Source) {
  Term Shape;
  Shape.Kind = Op::Initializer;
  Shape.Source = Source;
  Shape.Traits = Addresses;
  return intern(Shape);
}

const Term *TermPool::tuple(ArrayRef<const Term *> Items) {
  std::array<const Term *, 3> Ops = {};
  assert(Items.size() <= Ops.size());
  copy(Items, Ops.begin());
  return node(Op::Tuple, 0, Ops);
}

const Term *TermPool::element(const Term *Tuple, unsigned Index,
                              unsigned Bits) {
  if (Tuple->is(Op::Tuple) && Index < Tuple->Ops.size() && Tuple->Ops[Index])
    return Tuple->Ops[Index];
  return symbol(Bits, Tuple->Traits | Lost);
}

const Term *TermPool::offset(const Term *Pointer, const Term *Bytes) {
  if (Pointer->is(Op::Offset))
    return offset(Pointer->Ops[0], binary(Op::Add, Pointer->Ops[1], Bytes));
  if (Pointer->isConstant())
    return binary(Op::Add, Pointer, Bytes);
  return Bytes->equals(0) ? Pointer : node(Op::Offset, 64, {Pointer, Bytes});
}

const Term *TermPool::offset(const Term *Pointer, int64_t Bytes) {
  return Bytes == 0 ? Pointer : offset(Pointer, constant(Bytes));
}

const Term *TermPool::offsetOf(const Term *Pointer) {
  return Pointer->is(Op::Offset) ? Pointer->Ops[1] : constant(0);
}

const Term *TermPool::part(const Term *Whole, int64_t Offset, unsigned Bits) {
  if (Offset == 0 && Bits == Whole->Bits)
    return Whole;
  if (!Whole->is(Op::Choice))
    return makePart(Whole, Offset, Bits);
  if (const Term *Known = Parts.lookup({Whole, Offset, Bits}))
    return Known;
  const Term *Then = part(Whole->Ops[1], Offset, Bits);
  const Term *Else = part(Whole->Ops[2], Offset, Bits);
  const Term *Result = choice(Whole->Ops[0], Then, Else);
  return Parts[{Whole, Offset, Bits}] = Result;
}

const Term *TermPool::makePart(const Term *Whole, int64_t Offset,
                               unsigned Bits) {
  if (Whole->equals(0))
    return constant(0, Bits);
  if (Whole->is(Op::Part))
    return part(Whole->Ops[0], Whole->Value + Offset, Bits);
  if (Bits == 0)
    return node(Op::Part, 0, {Whole}, Offset);
  if (Whole->isConstant() && Offset >= 0 && Offset < 8)
    return constant(Whole->Value >> (8 * Offset), Bits);
  if (Whole->is(Op::Initializer)) {
    const Term *Read = ReadInitializer(Whole, Offset, Bits);
    return Read ? Read : symbol(Bits, Lost);
  }
  if (Whole->is(Op::Concat)) {
    auto [Low, High, Unused] = Whole->Ops;
    if (8 * Offset + Bits <= Low->Bits)
      return part(Low, Offset, Bits);
    if (8 * Offset >= Low->Bits)
      return part(High, Offset - Low->Bits / 8, Bits);
  }
  Term Shape;
  Shape.Kind = Op::Part;
  Shape.Bits = Bits;
  Shape.Ops[0] = Whole;
  Shape.Value = Offset;
  if (!Whole->is(Op::Symbol) && !Whole->is(Op::Contents))
    Shape.Traits = Lost;
  return intern(Shape);
}

const Term *TermPool::concat(const Term *Low, const Term *High) {
  assert(Low->Bits != 0 && Low->Bits % 8 == 0 && High->Bits != 0);
  unsigned Bits = Low->Bits + High->Bits;
  if (Low->isConstant() && High->isConstant())
    return constant(
        *compute(Op::Concat, Bits, Low->Bits, Low->Value, High->Value), Bits);
  if (Low->is(Op::Part) && High->is(Op::Part) && Low->Ops[0] == High->Ops[0] &&
      High->Value == Low->Value + Low->Bits / 8)
    return part(Low->Ops[0], Low->Value, Bits);
  return node(Op::Concat, Bits, {Low, High});
}

} // namespace cohort::host
