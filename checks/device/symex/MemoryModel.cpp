#include "checks/device/symex/MemoryModel.h"
#include "checks/device/term/Addresses.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace cohort {

TermRef MemoryModel::allocate(const Value &Object, Type *Whole) {
  if (TermRef Known = Out.Values.lookup(&Object))
    return Known;
  LocalSizes.push_back(std::min<uint64_t>(Layout.getTypeAllocSize(Whole),
                                          addresses::Local.Spacing / 2));
  return Pool.constant(addresses::Local.baseOf(LocalSizes.size() - 1), 64);
}

Space MemoryModel::spaceOf(const Access &A, TermRef Address) const {
  if (A.Kind != Space::Unknown)
    return A.Kind;
  return Address->has(LocalAddress)                    ? Space::Local
         : Address->has(SharedAddress | RemoteAddress) ? Space::Shared
                                                       : Space::Global;
}

/// Where a local access with a varying address may fall.
SmallVector<LocalMemory::Range>
MemoryModel::localRanges(const Access &A, TermRef Address, uint64_t Size) {
  auto Whole = [&](uint64_t Object) -> LocalMemory::Range {
    return {addresses::Local.baseOf(Object), LocalSizes[Object]};
  };
  TermRef Base = A.Object ? Values.valueOf(A.Object) : Address;
  if (Base->is(TermKind::Linear) && addresses::Local.contains(Base->Number) &&
      addresses::Local.objectAt(Base->Number) < LocalSizes.size() &&
      none_of(Base->Operands, [](TermRef T) { return T->has(LocalAddress); })) {
    LocalMemory::Range All = Whole(addresses::Local.objectAt(Base->Number));
    int64_t First = A.First, End = A.End;
    if (Size != 0 && addresses::Local.contains(Address->Min) &&
        addresses::Local.contains(Address->Max)) {
      First = std::max<int64_t>(First, Address->Min - All.Start);
      End = std::min<int64_t>(End, Address->Max + Size - All.Start);
    }
    First = std::clamp<int64_t>(First, 0, All.Size);
    return {{All.Start + First,
             uint64_t(std::clamp<int64_t>(End, First, All.Size) - First)}};
  }
  if (Address->is(TermKind::Select)) {
    Access Either = A;
    Either.Object = nullptr;
    SmallVector<LocalMemory::Range> Ranges;
    for (TermRef Arm : Address->Operands.drop_front())
      if (Arm->has(LocalAddress) && Arm->Depth < Limits.Device.PatternDepth / 4)
        append_range(Ranges, localRanges(Either, Arm, Size));
    if (Address->Depth <= Limits.Device.PatternDepth / 4)
      return Ranges;
  }
  return to_vector(map_range(seq<uint64_t>(LocalSizes.size()), Whole));
}

/// From a constant table, if all addresses are known. Null otherwise.
TermRef MemoryModel::loadConstant(TermRef Address, uint64_t Size) {
  uint64_t Object = addresses::Global.objectAt(Address->Number);
  const GlobalVariable *Table = Values.variableAt(Address->Number);
  if (!Table || !Table->hasInitializer())
    return nullptr;
  // A __constant__ variable is constant only while a kernel runs.
  bool HostMaySet = !Table->isConstant() || Table->isExternallyInitialized();
  if (HostMaySet && Table->getInitializer()->isNullValue())
    return nullptr;
  // A table that the host may change, or that is not read here, is not free.
  if (HostMaySet || !Address->isFixed() || Size > 8)
    return Pool.opaque(identityOf(Builtin::TableLookUp, Size), bitsFor(Size),
                       {Address});
  auto Read = [&](unsigned Thread, Type *As) {
    return ConstantFoldLoadFromConst(
        const_cast<Constant *>(Table->getInitializer()), As,
        APInt(64, Address->at(Thread) - addresses::Global.baseOf(Object)),
        Layout);
  };
  Type *Word = IntegerType::get(Table->getContext(), 8 * Size);
  if (Address->isConstant())
    if (const Constant *Entry = Read(0, Word))
      return Values.valueOf(Entry);
  bool Known = true;
  TermRef Result = Pool.tabulate(8 * Size, [&](unsigned Thread) -> int64_t {
    const Constant *Entry = Read(Thread, Word);
    Known &= isa_and_nonnull<ConstantInt, UndefValue>(Entry);
    const auto *Number = dyn_cast_or_null<ConstantInt>(Entry);
    return Number ? Number->getSExtValue() : 0;
  });
  return Known ? Result
               : Pool.opaque(identityOf(Builtin::TableLookUp, Size), 8 * Size,
                             {Address});
}

/// Whether the term leaves no doubt about the kind of memory.
static bool showsSpace(TermRef Address, Space Kind) {
  if (Kind == Space::Global)
    return !Address->has(Unmodelled | MayBeUndefined);
  const addresses::Space &Own =
      Kind == Space::Local ? addresses::Local : addresses::Shared;
  if (Address->is(TermKind::Select))
    return all_of(Address->Operands.drop_front(), [&](TermRef Arm) {
      return Arm->Depth < Limits.Device.PatternDepth / 4 &&
             showsSpace(Arm, Kind);
    });
  return Address->is(TermKind::Linear) && Own.contains(Address->Number);
}

/// The memory whose writes may disturb a load. Unknown stands for any.
Space MemoryModel::exposureOf(const Access &A, TermRef Address) const {
  Space Kind = spaceOf(A, Address);
  return A.Kind != Space::Unknown || showsSpace(Address, Kind) ? Kind
                                                               : Space::Unknown;
}

bool MemoryModel::isPlainSharedLoad(const Access &A, TermRef Address) const {
  const Primitive *P = Plan.code().primitiveOf(*A.At);
  return exposureOf(A, Address) == Space::Shared &&
         !Address->has(RemoteAddress) && !A.At->isAtomic() &&
         !Plan.spins(*A.At) && (!P || P->Kind == Prim::Read);
}

bool MemoryModel::isPresumed(const Access &A, TermRef Address) const {
  return Out.Trust.Presumed.contains(A.At) && isPlainSharedLoad(A, Address);
}

Stability MemoryModel::stabilityOf(const Access &A, TermRef Address) const {
  if (isPresumed(A, Address))
    return Stability::Settled;
  Stability Found = Plan.stability().of(A, exposureOf(A, Address));
  return Out.Trust.Distrusted.contains(A.At) && !isUnstable(Found)
             ? Stability::Doubtful
             : Found;
}

/// Where no two threads are known to share an address, a write in between takes
/// no uniformity away.
bool MemoryModel::readApart(const Access &A, TermRef Address, Stability Found,
                            TermRef Who) const {
  return Pool.threads() > 1 &&
         (Pool.uniformity(Address).Threads->Classes == Pool.threads() ||
          (spaceOf(A, Address) == Space::Shared && isUnstable(Found) &&
           Who->Members->size() == 1));
}

void MemoryModel::noteIfDisturbed(const Access &A, TermRef Address,
                                  TermRef Who) {
  if (spaceOf(A, Address) != Space::Shared ||
      (!Plan.isDecisive(*A.At) && !Plan.steersAccess(*A.At)))
    return;
  if (Stability Found = stabilityOf(A, Address);
      isUnstable(Found) && !readApart(A, Address, Found, Who) &&
      isPlainSharedLoad(A, Address))
    (Out.Trust.PresumesDisturbed ? Out.Trust.Presumed : Out.DisturbedLoads)
        .insert(A.At);
}

TermRef MemoryModel::loadLocal(const Access &A, TermRef Address, uint64_t Size,
                               TermRef Who) {
  if (Address->isConstant())
    return State.Locals.load({uint64_t(Address->Number), Size}, Who);
  bool MayBeElsewhere = exposureOf(A, Address) == Space::Unknown;
  SmallVector<TermRef> Sources = {Address};
  for (LocalMemory::Range Where : localRanges(A, Address, Size))
    append_range(Sources, State.Locals.contents(Where, Who));
  Terms::Leaf Spec{bitsFor(Size), Pool.uniformity(Pool.havoc(0, Sources))};
  if (MayBeElsewhere) {
    Stability Found = stabilityOf(A, Address);
    Spec.Uniform.Reach = Scope::Block;
    if (isUnstable(Found) || Found == Stability::SettledInGroups)
      Spec.Uniform = Pool.partitions().perThread();
  }
  for (TermRef Source : drop_begin(Sources))
    Spec.Traits |= Source->Traits;
  return Pool.unknown(Spec);
}

TermRef MemoryModel::loadScalar(const Access &A, TermRef Address, uint64_t Size,
                                Origin From, TermRef Who) {
  unsigned Bits = bitsFor(Size);
  Space Kind = spaceOf(A, Address), Exposure = exposureOf(A, Address);
  if (Kind == Space::Local)
    return loadLocal(A, Address, Size, Who);

  Stability Found = stabilityOf(A, Address);
  uint64_t Allocated = 0;
  for (const ArgumentFact &Fact : Out.Launched.Source
                                      ? ArrayRef(Out.Launched.Source->Arguments)
                                      : ArrayRef<ArgumentFact>())
    Allocated |=
        Fact.IsAllocated && Fact.Index < 64 ? uint64_t{1} << Fact.Index : 0;
  Aliasing Aliased = Plan.stability().aliasingOf(A, Allocated);
  Partitions &Classes = Pool.partitions();
  Uniformity Uniform = Aliased == Aliasing::Concurrent
                           ? Classes.perThread()
                           : Pool.uniformity(Address);
  if (Found == Stability::ReadOnly && Kind == Space::Global)
    if (TermRef Entry = loadConstant(Address, Size))
      return Aliased == Aliasing::None ? Entry : Pool.unknown({Bits, Uniform});
  // The searches in global memory need only to know which loads are alike.
  if (Plan.global() && Kind == Space::Global && Found != Stability::ReadOnly)
    Found = Stability::Fresh;
  bool Apart = readApart(A, Address, Found, Who);
  if (Found == Stability::Changing && !Apart)
    return Pool.input({Bits, Classes.perThread(), From, Data});
  if (Found == Stability::Doubtful && !Apart)
    return Pool.varying(Bits);
  if (Found != Stability::ReadOnly && !Apart && !isPresumed(A, Address) &&
      (Plan.isDecisive(*A.At) ||
       (Kind == Space::Shared && Plan.steersAccess(*A.At))))
    Out.SettledLoads.push_back({&A, Exposure, Address, Who});

  // A pointer that was kept in shared memory may lead back there.
  if (Kind == Space::Global && Exposure == Space::Unknown &&
      Address->has(MayBeUndefined))
    return Pool.unknown({Bits, {Uniform.Threads, Scope::Block}});
  // Only a grid barrier settles what other blocks write; see docs/verify.md.
  if (Address->has(RemoteAddress) ||
      (Kind == Space::Global &&
       (Found == Stability::Settled || Found == Stability::SettledInGroups)))
    return Pool.unknown(
        {Bits, isUnstable(Found) ? Classes.perThread() : Uniform});

  // No write comes between the same two barriers, so it reads the same again.
  bool Repeats = Kind == Space::Shared && !isUnstable(Found) &&
                 !isPresumed(A, Address) && Plan.steersAccess(*A.At);
  if (auto [Old, Readers] = State.RecentLoads.lookup({Address, Size});
      Repeats && Old && Pool.implies(Who, Readers))
    return Old;

  Term Shape;
  Shape.Kind = TermKind::Load;
  Shape.Bits = Bits;
  Shape.Operands = Address;
  Shape.From = Kind == Space::Shared ? Origin::SharedMemory : From;
  Shape.Traits =
      Pool.isUniform(Address) && Kind != Space::Shared ? Parameter : Data;
  if (Kind == Space::Shared) {
    Shape.Traits |= MayBeUndefined;
    Shape.Event = int(Out.Events.size()) - 1;
  }
  if (Kind == Space::Shared || Found != Stability::ReadOnly ||
      Aliased != Aliasing::None)
    Shape.Identity = ++Visits;
  TermRef Result = Pool.make(Shape);
  if ((isUnstable(Found) || Aliased == Aliasing::Concurrent) &&
      Result->is(TermKind::Load))
    Result->Uniform = Classes.perThread();
  if (Repeats)
    State.RecentLoads[{Address, Size}] = {Result, Who};
  return Result;
}

void MemoryModel::recordAccess(const Access &A, Prim Kind, TermRef Address,
                               TermRef Size, TermRef Who, TermRef Value) {
  static const Primitive Plain[] = {
      primitive(Prim::Read), primitive(Prim::Write), primitive(Prim::Atomic),
      primitive(Prim::Clobber)};
  static const Primitive Spin = primitive(Prim::Handoff, "spin", Scope::Thread);
  if (Plan.spins(*A.At))
    State.record(Spin, *A.At, Who, OpaqueEvent()).Trusted = true;
  bool IsSized = Size && Size->isConstant() && Kind != Prim::Clobber;
  if (!IsSized && Kind != Prim::Read)
    Kind = Prim::Clobber;
  Space Target = spaceOf(A, Address);
  bool Undisturbed = false;
  if (Kind == Prim::Read) {
    Stability Found = stabilityOf(A, Address);
    Undisturbed = !isUnstable(Found) && Found != Stability::SettledInGroups;
  }
  State.record(
      *find_if(Plain, [&](const Primitive &P) { return P.Kind == Kind; }),
      *A.At, Who,
      AccessEvent{Address, Value, IsSized ? Size->Number : 0, Target,
                  Undisturbed});
  // A subscript of an array within an array that is subscripted too.
  const auto *Inner = dyn_cast<GEPOperator>(A.Pointer);
  if (Target != Space::Shared || !Inner || Inner->getNumIndices() != 2 ||
      !Inner->getSourceElementType()->isArrayTy())
    return;
  const auto *Outer = dyn_cast<GEPOperator>(Inner->getPointerOperand());
  TermRef Index = Values.valueOf(Inner->getOperand(2));
  int64_t Bound = Inner->getSourceElementType()->getArrayNumElements();
  if (Outer && !Outer->hasAllConstantIndices() && Index->isFixed() &&
      Index->Offsets && Bound > 1 && Index->Max >= Bound)
    Out.Subscripts.push_back(
        {unsigned(Out.Events.size() - 1), Index, uint64_t(Bound)});
}

bool MemoryModel::isTracked(const Access &A, Space Kind) const {
  return Kind == Space::Global && Plan.global() && Plan.global()->tracks(*A.At);
}

/// The result of the atomic update that was just executed.
TermRef MemoryModel::ticket(const Instruction &I) {
  TermRef Old = Values.free(I.getType());
  if (!Out.Events.empty() && Out.Events.back().At == &I &&
      (Plan.global() || (Out.Events.back().touchesShared() && I.isAtomic())))
    Out.Tickets[Old] = Out.Events.size() - 1;
  return Old;
}

/// Null unless the model of pipelines is to give the last event its value.
TermRef MemoryModel::resultInPipeline(const Instruction &I,
                                      const Partition *Agreeing) {
  if (!Plan.isForPipeline() || !Plan.steersAccess(I) ||
      !I.getType()->isIntegerTy())
    return nullptr;
  return std::get<AccessEvent>(Out.Events.back().Detail).Result = Pool.unknown(
             {Values.bitsOf(I.getType()), {Agreeing, Scope::Block}});
}

TermRef MemoryModel::load(const Access &A, Type *Whole, TermRef Who) {
  TermRef Address = Pool.resize(Values.valueOf(A.Pointer), 64);
  Space Kind = spaceOf(A, Address);
  bool Atomic = A.Ordered && (!isa<LoadInst>(A.At) || A.At->isAtomic()) &&
                (!Plan.code().primitiveOf(*A.At) ||
                 Plan.code().primitiveOf(*A.At)->Kind == Prim::Atomic);
  noteIfDisturbed(A, Address, Who);
  if (Kind == Space::Shared || Plan.spins(*A.At) || isTracked(A, Kind))
    recordAccess(A, Atomic ? Prim::Atomic : Prim::Read, Address,
                 Pool.constant(Layout.getTypeStoreSize(Whole), 32), Who);
  if (Kind == Space::Shared && isPlainSharedLoad(A, Address) &&
      Pool.agreesInTiles(Address, WarpSize))
    if (TermRef Passed =
            resultInPipeline(*A.At, Pool.partitions().tiles(WarpSize)))
      return Passed;
  return Values.byType(Whole, [&](Type *T, uint64_t Offset) {
    TermRef Bytes = loadScalar(A, Pool.offset(Address, Offset),
                               Layout.getTypeStoreSize(T), originOf(T), Who);
    return Pool.resize(Bytes, Values.bitsOf(T));
  });
}

static void flatten(TermRef Value, SmallVectorImpl<TermRef> &Scalars) {
  if (!Value->is(TermKind::Tuple))
    return Scalars.push_back(Value);
  for (TermRef Part : Value->Operands)
    flatten(Part, Scalars);
}

void MemoryModel::storeLocal(const Access &A, TermRef Address, Type *Whole,
                             TermRef Value, TermRef Who) {
  if (!Address->isConstant()) {
    SmallVector<TermRef> Causes = {Value};
    // Only how the address varies counts, not that it is a local's.
    Causes.push_back(Pool.unknown({0, Pool.uniformity(Address)}));
    for (LocalMemory::Range Where : localRanges(A, Address))
      State.Locals.havoc(Where, Causes, Who);
    return;
  }
  SmallVector<TermRef> Scalars;
  flatten(Value, Scalars);
  ArrayRef<TermRef> Left = Scalars;
  Values.byType(Whole, [&](Type *T, uint64_t Offset) {
    uint64_t Size = Layout.getTypeStoreSize(T);
    State.Locals.store({Address->Number + Offset, Size},
                       Pool.resize(Left.front(), bitsFor(Size)), Who);
    return Left.consume_front();
  });
}

/// With no \p Stored, the value is not known; with no \p Size, nor is the
/// place.
void MemoryModel::store(const Access &A, Prim Kind, const Value *Stored,
                        TermRef Size, TermRef Who) {
  TermRef Address = Pool.resize(Values.valueOf(A.Pointer), 64);
  Space Target = spaceOf(A, Address);
  if (Target != Space::Local) {
    recordAccess(A, Kind, Address, Size, Who,
                 Stored ? Values.valueOf(Stored) : nullptr);
  } else if (Stored && Kind == Prim::Write) {
    storeLocal(A, Address, Stored->getType(), Values.valueOf(Stored), Who);
  } else if (Address->isConstant() && Size && Size->isConstant()) {
    State.Locals.store({uint64_t(Address->Number), uint64_t(Size->Number)},
                       Pool.varying(bitsFor(Size->Number)), Who);
  } else {
    for (LocalMemory::Range Where : localRanges(A, Address))
      State.Locals.havoc(Where, Pool.varying(0), Who);
  }
}

/// A memcpy or a memset.
void MemoryModel::copy(ArrayRef<Access> Both, TermRef Size, TermRef Who) {
  const Access &From = Both.front(), &To = Both.back();
  TermRef Source = Values.valueOf(From.Pointer),
          Target = Values.valueOf(To.Pointer);
  bool Fills = Both.size() == 1;
  bool IsFollowed = spaceOf(To, Target) == Space::Local && Size->isConstant();
  if (!Fills && IsFollowed)
    noteIfDisturbed(From, Source, Who);
  if (!Fills && (spaceOf(From, Source) == Space::Shared ||
                 isTracked(From, spaceOf(From, Source))))
    recordAccess(From, Prim::Read, Source, Size, Who);
  if (!IsFollowed)
    return store(To, Prim::Write, nullptr, Size, Who);
  LocalMemory::Range Where{uint64_t(Target->Number), uint64_t(Size->Number)};
  if (!Fills && Target->isConstant() && Source->isConstant() &&
      spaceOf(From, Source) == Space::Local)
    return State.Locals.copy({uint64_t(Source->Number), Where.Size},
                             Where.Start, Who);
  TermRef Byte = Fills ? Values.valueOf(To.At->getOperand(1)) : nullptr;
  auto Piece = [&](uint64_t Offset, uint64_t Bytes) {
    if (!Fills)
      return loadScalar(From, Pool.offset(Source, Offset), Bytes,
                        Origin::Integer, Who);
    return Byte == Pool.constant(0, 8) ? Pool.constant(0, bitsFor(Bytes))
                                       : Pool.havoc(bitsFor(Bytes), Byte);
  };
  if (!Target->isConstant())
    return storeLocal(To, Target, nullptr, Piece(0, Where.Size), Who);
  // A small array's initialiser is a constant table, to read word by word.

  uint64_t Step = !Fills && Source->isConstant() &&
                          Where.Size <= Limits.Device.BytesCopiedByWord
                      ? MinAlign(Where.Size, 4)
                      : Where.Size;
  for (uint64_t Offset = 0; Offset < Where.Size; Offset += Step)
    State.Locals.store({Where.Start + Offset, Step}, Piece(Offset, Step), Who);
}

TermRef MemoryModel::execute(const Instruction &I, TermRef Who) {
  ArrayRef<Access> All = Plan.accessesAt(I);
  auto SizeOf = [&](const Value *V) {
    return Pool.constant(Layout.getTypeStoreSize(V->getType()), 32);
  };
  const Primitive *P = Plan.code().primitiveOf(I);
  for (const Access &A : All)
    if (A.Kind == Space::Unknown && A.MayBeShared && !Out.Unplaced) {
      TermRef Address = Pool.resize(Values.valueOf(A.Pointer), 64);
      if (spaceOf(A, Address) != Space::Shared &&
          exposureOf(A, Address) == Space::Unknown)
        Out.Unplaced = &I;
    }
  if (All.size() == 1 && !All[0].Writes) {
    if (!I.getType()->isVoidTy())
      return load(All[0], I.getType(), Who);
    recordAccess(All[0], Prim::Read,
                 Pool.resize(Values.valueOf(All[0].Pointer), 64),
                 Values.operand(I, Slot::Count), Who);
    return nullptr;
  }
  if (const auto *Fill = dyn_cast<MemIntrinsic>(&I)) {
    copy(All, Values.valueOf(Fill->getLength()), Who);
  } else if (isa<StoreInst>(I)) {
    store(All[0], I.isAtomic() ? Prim::Atomic : Prim::Write, I.getOperand(0),
          SizeOf(I.getOperand(0)), Who);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
    const Value *Stored = I.getOperand(I.getNumOperands() - 1);
    store(All[0], Prim::Atomic, Stored, SizeOf(Stored), Who);
    bool IsRecorded = !Out.Events.empty() && Out.Events.back().At == &I;
    if (TermRef Ticket =
            IsRecorded && Who->Members->size() <= Pool.threads() / WarpSize
                ? resultInPipeline(I, Pool.partitions().perThread().Threads)
                : nullptr)
      return Ticket;
    return ticket(I);
  } else if (P && !All.empty()) {
    store(All[0], P->Kind, operandOf(I, Slot::Value),
          Values.operand(I, Slot::Count), Who);
    if (!I.getType()->isVoidTy())
      return ticket(I);
  } else {
    for (const Access &A : All)
      store(A, Prim::Clobber, nullptr, nullptr, Who);
  }
  return nullptr;
}

} // namespace cohort
