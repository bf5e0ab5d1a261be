#include "checks/device/term/TermStore.h"
#include "checks/device/term/Addresses.h"
#include "checks/domain/Budget.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace llvm;

namespace cohort {

static uint64_t magnitude(int64_t Number) {
  return Number < 0 ? -uint64_t(Number) : Number;
}

uint64_t Term::stride() const {
  if (!is(TermKind::Linear))
    return 1;
  uint64_t Result = 0;
  for (int64_t Factor : Factors)
    Result = std::gcd(Result, magnitude(Factor));
  return Result;
}

uint64_t Term::divisor() const {
  if (!is(TermKind::Linear))
    return 1;
  return std::gcd(std::gcd(stride(), magnitude(Number)),
                  Offsets ? Offsets->Divisor : 0);
}

TermStore::TermStore(unsigned Threads)
    : Threads(Threads), Classes(Threads), Uniformities(Classes, Threads) {
  assert(Threads >= 1 && Threads <= MaxBlockThreads && "not a block");
  False = members({});
  True = members(ThreadSet::range(0, Threads));
}

Term *TermStore::allocate(const Term &Shape) {
  Term *T = new (Memory) Term(Shape);
  T->Id = Count++;
  T->Users = {};
  if (!Shape.Operands.empty())
    T->Operands = T->Operands.copy(Memory);
  if (!Shape.Factors.empty())
    T->Factors = T->Factors.copy(Memory);
  return T;
}

static uint32_t hashOf(const Term &T) {
  uint64_t Hash = (uint64_t(T.Kind) << 16 | uint64_t(T.Op) << 8 | T.Bits) << 40;
  auto Mix = [&](uint64_t More) {
    Hash = (Hash ^ More) * 0x9E3779B97F4A7C15;
    Hash ^= Hash >> 32;
  };
  Mix(T.Number ^ T.Identity ^ uint64_t(T.Event) << 32);
  Mix(reinterpret_cast<uintptr_t>(T.Offsets));
  for (TermRef Operand : T.Operands)
    Mix(reinterpret_cast<uintptr_t>(Operand));
  for (int64_t Factor : T.Factors)
    Mix(Factor);
  return Hash;
}

static bool isSame(const Term &A, const Term &B) {
  return A.Kind == B.Kind && A.Bits == B.Bits && A.Op == B.Op &&
         A.From == B.From && A.How == B.How && A.Number == B.Number &&
         A.NoSignedWrap == B.NoSignedWrap && A.Event == B.Event &&
         A.Identity == B.Identity && A.TileSize == B.TileSize &&
         A.TileReach == B.TileReach && A.Offsets == B.Offsets &&
         A.Operands == B.Operands && A.Factors == B.Factors;
}

TermRef TermStore::intern(const Term &Shape) {
  const TermRef *Newest = max_element(
      Shape.Operands, [](TermRef A, TermRef B) { return A->Id < B->Id; });
  InternTable<Term> &Index = Shape.Operands.empty() ? Leaves : (*Newest)->Users;
  TermRef &Known = Index.placeFor(
      hashOf(Shape), [&](const Term &Old) { return isSame(Old, Shape); },
      Memory);
  if (Known)
    return Known;
  Term *T = allocate(Shape);
  bool IsDecision = T->is(TermKind::Decision);
  uint16_t Inherited = 0;
  for (TermRef Operand : T->Operands) {
    Inherited |= Operand->Traits;
    T->Newest = std::max(T->Newest, Operand->Newest);
    T->Depth = std::max<unsigned>(T->Depth, Operand->Depth + !IsDecision);
  }
  if (T->Bits == 1 || T->is(TermKind::Load))
    Inherited &= ~AnyAddress;
  if (T->Bits == 1 || T->Op == Operation::And ||
      ((T->Op == Operation::URem || T->Op == Operation::SRem) &&
       !T->Operands[1]->has(OpenEnded)))
    Inherited &= ~OpenEnded;
  if (T->is(TermKind::AssumedUniform))
    Inherited &= ~(MayBeUndefined | FromActiveMask);
  T->Traits |= Inherited;
  if (T->is(TermKind::Linear) && addresses::Shared.contains(T->Number))
    T->Traits |= SharedAddress;
  if (T->is(TermKind::Linear) && addresses::Local.contains(T->Number))
    T->Traits |= LocalAddress;
  if (T->Identity != 0 &&
      !(T->is(TermKind::Apply) && T->Op == Operation::Opaque))
    T->Newest = T->Id;
  computeRange(*T);
  assert(T->Min <= T->Max && "a term has no value");
  return Known = T;
}

TermRef TermStore::make(const Term &Shape) {
  TermRef T = intern(Shape);
  if (T->Depth > Limits.Device.TermDepth && !T->is(TermKind::Tuple))
    return havoc(T->Bits, {T});
  if (T->Bits == 1)
    return decision(T, True, False);
  return T->Bits > 1 && T->Min == T->Max && !T->has(MayBeUndefined)
             ? constant(T->Min, T->Bits)
             : T;
}

TermRef TermStore::constant(int64_t Number, unsigned Bits) {
  if (Bits == 1)
    return truth(Number & 1);
  Number = wrap(Number, Bits);
  TermRef &Latest =
      Constants[(uint64_t(Number) + Bits) * 0x9E3779B97F4A7C15 >> 55];
  if (Latest && Latest->Number == Number && Latest->Bits == Bits)
    return Latest;
  Term Shape;
  Shape.Bits = Bits;
  Shape.Number = Number;
  return Latest = intern(Shape);
}

const Table *TermStore::table(function_ref<int64_t(unsigned)> Entry) {
  Table Built;
  Built.Entries.resize(Threads);
  for (unsigned Thread = 0; Thread < Threads; ++Thread) {
    int64_t Number = Built.Entries[Thread] = Entry(Thread);
    Built.Min = std::min(Built.Min, Number);
    Built.Max = std::max(Built.Max, Number);
  }
  if (Built.Min == Built.Max)
    return nullptr;
  if (const Table *Known = TableIndex.lookup(Built.Entries))
    return Known;
  for (int64_t Number : Built.Entries)
    if (Built.Divisor != 1 &&
        (Built.Divisor == 0 || magnitude(Number) % Built.Divisor != 0))
      Built.Divisor = std::gcd(Built.Divisor, magnitude(Number));
  Tables.push_back(std::move(Built));
  return TableIndex[Tables.back().Entries] = &Tables.back();
}

TermRef TermStore::tabulate(unsigned Bits,
                            function_ref<int64_t(unsigned)> Entry) {
  if (Bits == 1) {
    ThreadSet Set;
    for (unsigned Thread = 0; Thread < Threads; ++Thread)
      if (Entry(Thread) != 0)
        Set.insert(Thread);
    return members(Set);
  }
  Term Shape;
  Shape.Bits = Bits;
  Shape.Number = wrap(Entry(0), Bits);
  Shape.Offsets = table([&](unsigned Thread) {
    return wrap(uint64_t(Entry(Thread)) - Shape.Number, Bits);
  });
  return intern(Shape);
}

TermRef TermStore::members(const ThreadSet &Set) {
  if (TermRef Known = SetIndex.lookup(Set.words()))
    return Known;
  Term Shape;
  Shape.Kind = TermKind::Threads;
  Shape.Bits = 1;
  Shape.Members = new (Memory) ThreadSet(Set);
  return SetIndex[Shape.Members->words()] = allocate(Shape);
}

TermRef TermStore::decision(TermRef Atom, TermRef Then, TermRef Else) {
  assert(all_of(std::array{Then, Else},
                [&](TermRef Arm) {
                  return Arm->isFixed() || Arm->Operands[0]->Id < Atom->Id;
                }) &&
         "the diagram is out of order");
  if (Then == Else)
    return Then;
  Term Shape;
  std::array<TermRef, 3> Operands = {Atom, Then, Else};
  Shape.Kind = TermKind::Decision;
  Shape.Bits = 1;
  Shape.Operands = Operands;
  Shape.Members =
      Else == False || Then->Members == Else->Members ? Then->Members
      : Then == False                                 ? Else->Members
                      : members(*Then->Members | *Else->Members)->Members;
  return intern(Shape);
}

TermRef TermStore::leaf(TermKind Kind, const Leaf &Spec) {
  Term Shape;
  Shape.Kind = Kind;
  Shape.Bits = Spec.Bits;
  Shape.From = Spec.From;
  Shape.Loop = Spec.Loop;
  Shape.Uniform = Spec.Uniform;
  Shape.Traits = Spec.Traits;
  if (Spec.Bound)
    Shape.Operands = Spec.Bound;
  if (Spec.Bits > 1) {
    Shape.Min = std::max(Spec.Min, minIntN(Spec.Bits));
    Shape.Max = std::min(Spec.Max, maxIntN(Spec.Bits));
    if (Shape.Min >= Shape.Max)
      return constant(Shape.Min, Spec.Bits);
  }
  Term *T = allocate(Shape);
  T->Newest = Spec.IsInvariant ? 0 : T->Id;
  return Spec.Bits == 1 ? decision(T, True, False) : T;
}

TermRef TermStore::input(const Leaf &Spec) {
  return leaf(TermKind::Input, Spec);
}

TermRef TermStore::unknown(const Leaf &Spec) {
  Leaf Marked = Spec;
  Marked.Traits = (Spec.Traits & ~MayBeUndefined) | Unmodelled;
  return leaf(TermKind::Unknown, Marked);
}

TermRef TermStore::havoc(unsigned Bits, ArrayRef<TermRef> Sources) {
  Leaf Spec{Bits, Uniformities.meetOf(Sources)};
  for (TermRef Source : Sources)
    Spec.Traits |= Source->Traits;
  return unknown(Spec);
}

TermRef TermStore::withOperands(TermRef Like, ArrayRef<TermRef> Operands) {
  Term Shape = *Like;
  Shape.Operands = Operands;
  Shape.Newest = Shape.Depth = 0;
  Shape.Uniform = {};
  return make(Shape);
}

TermRef TermStore::fixedPartOf(TermRef Sum) {
  Term Shape;
  Shape.Bits = Sum->Bits;
  Shape.Number = Sum->Number;
  Shape.Offsets = Sum->Offsets;
  return intern(Shape);
}

TermRef TermStore::tuple(ArrayRef<TermRef> Parts) {
  Term Shape;
  Shape.Kind = TermKind::Tuple;
  Shape.Operands = Parts;
  return intern(Shape);
}

TermRef TermStore::opaque(int64_t Function, unsigned Bits,
                          ArrayRef<TermRef> Of) {
  Term Shape;
  Shape.Kind = TermKind::Apply;
  Shape.Bits = Bits;
  Shape.Identity = Function;
  Shape.Operands = Of;
  Shape.Traits = Unmodelled;
  return make(Shape);
}

SmallSetVector<TermRef, 8> atomsOf(TermRef Truth) {
  SmallSetVector<TermRef, 8> Nodes, Atoms;
  Nodes.insert(Truth);
  // NOLINTNEXTLINE(modernize-loop-convert): each may add more.
  for (size_t Next = 0; Next < Nodes.size(); ++Next)
    if (TermRef Node = Nodes[Next]; Node->is(TermKind::Decision)) {
      Atoms.insert(Node->Operands[0]);
      Nodes.insert_range(Node->Operands.drop_front());
    }
  return Atoms;
}

DenseSet<TermRef> inputsOf(ArrayRef<TermRef> Roots) {
  DenseSet<TermRef> Seen, Found;
  SmallVector<TermRef> Work(Roots);
  while (!Work.empty()) {
    TermRef T = Work.pop_back_val();
    if (!T || T->isFixed() || !Seen.insert(T).second)
      continue;
    if (T->is(TermKind::Input) ||
        (T->is(TermKind::Load) && T->From != Origin::SharedMemory))
      Found.insert(T);
    if (!T->is(TermKind::Input))
      append_range(Work, T->Operands);
  }
  return Found;
}

} // namespace cohort
