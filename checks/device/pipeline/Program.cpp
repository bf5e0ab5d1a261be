#include "checks/device/pipeline/Program.h"
#include <numeric>

using namespace llvm;

namespace cohort::pipeline {

SmallVector<TermRef, 5> operandsOf(const Event &E) {
  SmallVector<TermRef, 5> All = {E.address(), E.barrier(), E.count(), E.mask()};
  if (const auto *Async = E.as<AsyncEvent>())
    All = {Async->Address, Async->Count, Async->Barrier, Async->Mask,
           E.What->Does == AsyncOp::Multiply ? Async->Other : nullptr};
  else if (const auto *Wait = E.as<WaitEvent>())
    All = {Wait->Address, Wait->Parity, Wait->Token};
  else if (const auto *Collective = E.as<CollectiveEvent>())
    All = {Collective->Scratch, Collective->FirstThread, Collective->Size};
  else if (const auto *Assumed = E.as<AssumptionEvent>())
    All = {Assumed->Condition};
  erase(All, nullptr);
  return All;
}

int Program::pacedAround(int Loop) const {
  while (Loop != NoLoop && !isPaced(Loop))
    Loop = Traced.Loops[Loop].Parent;
  return Loop;
}

void Program::addSymbol(const Symbol &New) {
  SymbolIndex[New.Leaf] = Symbols.size();
  Symbols.push_back(New);
  Symbols.back().Defined = Steps.size();
}

static bool meetsOtherBlocks(const Event &E) {
  const auto *Async = E.as<AsyncEvent>();
  return E.as<MapRankEvent>() ||
         (E.What->isSync() && E.What->Group == Scope::Cluster) ||
         E.What->NeedsBlockPair ||
         (Async && Async->Mask && E.What->Does != AsyncOp::Multiply);
}

void Program::addEvent(const Event &E) {
  if (meetsOtherBlocks(E))
    Blocks = Traced.Launched.Cluster ? volumeOf(*Traced.Launched.Cluster) : 0;
  const Primitive *Own = Traced.code().primitiveOf(*E.At);
  // A Prim::Async beside it says what these do.
  bool IsDescribed =
      Own && Own->IsAsync && !Own->isAnyOf({Prim::Write, Prim::Matrix});
  const auto *Collective = E.as<CollectiveEvent>();
  bool IsIdle = Collective && !E.What->Orders && !E.What->isClusterBarrier() &&
                !Collective->Scratch;
  if (IsDescribed || IsIdle ||
      !(E.touchesShared() || E.result() || E.What->isSync() ||
        E.What->isAnyOf({Prim::Async, Prim::Assume, Prim::NotInlined})))
    return;
  int Loop = pacedAround(E.Loop);
  Step New{Step::Act, &E, E.Guard, Loop, Loop != E.Loop};
  if (TermRef Result = E.result())
    addSymbol({Symbol::Result, leafOf(Result), Loop});
  if (E.What->Does == AsyncOp::Wait)
    if (TermRef Open = E.get<AsyncEvent>().Count; Open->isConstant())
      OpenGroups = std::max<uint8_t>(OpenGroups, Open->Number);
  UsesAsyncProxy |= E.kind() == Prim::Async && E.What->In != Queue::Copy;
  HasRelaxedSyncs |= E.What->IsRelaxed;
  Step Scratch = New;
  Scratch.Is = Step::UseScratch;
  if (Collective && Collective->Scratch)
    append_values(Steps, Scratch, New, Scratch);
  else
    Steps.push_back(New);
}

void Program::openLoop(int Loop) {
  const SummarisedLoop &L = Traced.Loops[Loop];
  Loops[Loop] = {unsigned(Steps.size()), 0, unsigned(Symbols.size())};
  if (L.Parent != NoLoop)
    Loops[L.Parent].HasInner = true;
  addSymbol({Symbol::Counter, L.Counter, Loop});
  Symbols.back().Accumulates = true;
  for (const LoopVariable &Each : L.Variables) {
    // One that threads start apart in is held as how far it has moved.
    bool Drifts = leafOf(Each.Head) != Each.Havocked;
    addSymbol(
        {Symbol::Variable, Each.Havocked, Loop,
         Drifts ? Traced.Pool.constant(0, Each.First->Bits) : Each.First,
         Drifts ? Traced.Pool.subtract(Each.Next, Each.First) : Each.Next});
  }
  Steps.push_back({Step::Enter, nullptr, L.Entry, Loop});
}

/// For the events from \p First to before \p End, which are those of \p Loop.
void Program::addSteps(int Loop, unsigned First, unsigned End, int &NextLoop) {
  for (; NextLoop < int(Traced.Loops.size()) &&
         Traced.Loops[NextLoop].Parent == Loop;) {
    int Inner = NextLoop++;
    const SummarisedLoop &L = Traced.Loops[Inner];
    for (; First < L.FirstEvent; ++First)
      addEvent(Traced.Events[First]);
    if (Traced.Plan.contentsOf(L.Source).IsPaced)
      openLoop(Inner);
    addSteps(Inner, L.FirstEvent, L.EndEvent, NextLoop);
    if (isPaced(Inner)) {
      Loops[Inner].Repeat = Steps.size();
      Steps.push_back({Step::Repeat, nullptr, L.Continues, Inner});
    }
    First = L.EndEvent;
  }
  for (; First < End; ++First)
    addEvent(Traced.Events[First]);
}

bool Program::isTransient(TermRef T) const {
  bool IsLeaf =
      T->is(TermKind::Input) || T->is(TermKind::Unknown) || T->Newest == T->Id;
  return IsLeaf &&
         (Traced.loopOf(T) != NoLoop ||
          (Blocks > 1 && Traced.Pool.uniformity(T).Reach < Scope::Cluster));
}

void Program::addCounters(int Loop, Support &To) const {
  for (Loop = pacedAround(Loop); Loop != NoLoop;
       Loop = Traced.Loops[Loop].Parent)
    To.Symbols.set(Loops.at(Loop).Counter);
}

Support Program::findSupport(TermRef T) {
  Support Found{SmallBitVector(Symbols.size())};
  auto Add = [&](TermRef Part) {
    const Support &Own = supportOf(Part);
    Found.Symbols |= Own.Symbols;
    Found.Block |= Own.Block;
    Found.HasChoice |= Own.HasChoice;
  };
  if (std::optional<unsigned> Index = symbolOf(T)) {
    const Symbol &Own = Symbols[*Index];
    Found.Symbols[*Index] = !Own.IsDerived;
    Found.Block = Blocks > 1 && Own.Is != Symbol::Counter;
    if (Own.Is == Symbol::Variable)
      addCounters(Own.Loop, Found);
    if (Own.IsDerived)
      for_each(std::array{Own.First, Own.Next}, Add);
  } else if (TermRef Last = Traced.AtExit.lookup(T)) {
    Add(Last);
    Found.HasChoice = true;
  } else if (T->From == Origin::StillLooping && isPaced(T->Loop)) {
    Found.HasChoice = true;
  } else if (Blocks > 1 && !T->isFixed() &&
             is_contained(Traced.PlaceInCluster, T)) {
    Found.Block = true;
  } else if (isTransient(T)) {
    addCounters(Traced.loopOf(T), Found);
    Found.Block =
        Blocks > 1 && Traced.Pool.uniformity(T).Reach < Scope::Cluster;
    Found.HasChoice = true;
  } else if (!T->is(TermKind::Input) && T->Newest != T->Id) {
    for_each(T->Operands, Add);
    Found.HasChoice |= T->is(TermKind::Decision) ||
                       is_contained({Operation::SMin, Operation::SMax}, T->Op);
    if (T->is(TermKind::Shuffle) || T->is(TermKind::Gather))
      addCounters(Traced.loopOf(T), Found);
  }
  Found.HasChoice |= TripCounts.contains(T);
  return Found;
}

const Support &Program::supportOf(TermRef T) {
  if (T->Id >= Supports.size() || !Supports[T->Id]) {
    auto Found = std::make_unique<Support>(findSupport(T));
    Supports.resize(std::max<size_t>(Supports.size(), T->Id + 1));
    Supports[T->Id] = std::move(Found);
  }
  return *Supports[T->Id];
}

/// Whether \p T is the variable plus something else, whichever way its choices
/// go.
bool Program::carries(TermRef T, const Symbol &Variable, unsigned Depth) const {
  if (T == Variable.Leaf || Depth == 0)
    return T == Variable.Leaf;
  auto Carries = [&](TermRef Part) {
    return carries(Part, Variable, Depth - 1);
  };
  if (TermRef Last = Traced.AtExit.lookup(T))
    return Carries(Last);
  if (std::optional<unsigned> Index = symbolOf(T)) {
    const Symbol &Inner = Symbols[*Index];
    return Inner.Loop > Variable.Loop && Inner.Is == Symbol::Variable &&
           Inner.Accumulates && Carries(Inner.First);
  }
  if (T->is(TermKind::Select))
    return all_of(T->Operands.drop_front(), Carries);
  if (T->is(TermKind::Apply))
    return is_contained({Operation::SExt, Operation::ZExt, Operation::Trunc},
                        T->Op) &&
           Carries(T->Operands[0]);
  return any_of(zip(T->Operands, T->Factors), [&](auto Summand) {
    return std::get<1>(Summand) == 1 && Carries(std::get<0>(Summand));
  });
}

void Program::classifyVariables() {
  SmallVector<Symbol *> Derived;
  for (Symbol &Own : reverse(Symbols)) {
    if (Own.Is != Symbol::Variable)
      continue;
    Own.Accumulates = Own.Leaf->Bits > 1 &&
                      carries(Own.Next, Own, Limits.Device.PatternDepth / 2);
    if (supportOf(Own.Next).Symbols.find_next(Loops[Own.Loop].Counter) < 0)
      Derived.push_back(&Own);
  }
  for (Symbol *Each : Derived)
    Each->IsDerived = true;
  Supports.clear();
}

/// Says whether some symbol had no use before.
bool Program::use(TermRef T, unsigned At) {
  bool HasNew = false;
  for (unsigned Index : supportOf(T).Symbols.set_bits()) {
    Symbol &Own = Symbols[Index];
    bool IsNew = Own.LastUse == 0;
    HasNew |= IsNew;
    Own.LastUse = std::max(Own.LastUse, At);
    // A loop is entered once, however often it goes round.
    for (int Loop = Steps[At].Is == Step::Enter
                        ? Traced.Loops[Steps[At].Loop].Parent
                        : Steps[At].Loop;
         Loop != NoLoop && Own.Defined <= Loops[Loop].Enter;
         Loop = Traced.Loops[Loop].Parent)
      Own.LastUse = std::max(Own.LastUse, Loops[Loop].Repeat);
    if (IsNew && Own.Is == Symbol::Variable) {
      use(Own.First, Loops[Own.Loop].Enter);
      use(Own.Next, Loops[Own.Loop].Repeat);
    }
  }
  return HasNew;
}

void Program::findTripCounts() {
  for (int Loop : make_first_range(Loops))
    for (TermRef Atom : atomsOf(Traced.Loops[Loop].Continues))
      if (supportOf(Atom).Symbols.any())
        for (TermRef Side : Atom->Operands)
          for (TermRef Summand :
               Side->is(TermKind::Linear) ? Side->Operands : ArrayRef(Side))
            if (const Support &Own = supportOf(Summand);
                Summand->Bits == 32 && Own.Symbols.none() && !Own.Block &&
                Traced.Pool.isUniform(Summand)) {
              TripCounts.insert(Summand);
              Loops[Loop].Counts.push_back(Summand);
            }
  Supports.clear();
}

/// Of \p T, the remainder by \p Modulus matters.
void Program::findPeriods(TermRef T, int64_t Modulus,
                          DenseSet<std::pair<TermRef, int64_t>> &Seen) {
  if (Modulus > Limits.Device.LargestModulus || supportOf(T).Symbols.none() ||
      !Seen.insert({T, Modulus}).second)
    return;
  if (std::optional<unsigned> Index = symbolOf(T)) {
    Symbol &Own = Symbols[*Index];
    if (int64_t Both = std::lcm(Own.Period, Modulus);
        Both <= Limits.Device.LargestModulus)
      Own.Period = Both;
    for (TermRef Source : {Own.First, Own.Next})
      if (Source)
        findPeriods(Source, Modulus, Seen);
  } else if (TermRef Last = Traced.AtExit.lookup(T)) {
    findPeriods(Last, Modulus, Seen);
  } else if (T->is(TermKind::Apply) && T->Operands.size() == 2 &&
             T->Operands[1]->isConstant() && T->Operands[1]->Number > 0 &&
             T->Operands[1]->Number <= Limits.Device.LargestModulus &&
             !T->has(Parameter | BlockPosition)) {
    int64_t By = T->Operands[1]->Number;
    findPeriods(T->Operands[0],
                is_contained({Operation::URem, Operation::SRem}, T->Op) ? By
                : is_contained({Operation::UDiv, Operation::SDiv}, T->Op) &&
                        Modulus > 1
                    ? By * Modulus
                    : Modulus,
                Seen);
  } else {
    for (TermRef Operand : T->Operands)
      findPeriods(Operand, Modulus, Seen);
  }
}

/// What is stored or shuffled matters only if some result that does may be it.
void Program::findPassedValues() {
  for (bool HasGrown = true; std::exchange(HasGrown, false);)
    for (auto [At, Own] : enumerate(Steps)) {
      const Event *E = Own.Source;
      if (!E || Own.Is != Step::Act)
        continue;
      bool IsUsed =
          E->result() && Symbols[*symbolOf(leafOf(E->result()))].LastUse != 0;
      if (IsUsed && E->kind() == Prim::Read)
        HasGrown |= SteeringReads.insert(E->At).second;
      if (E->data() &&
          (E->kind() == Prim::Shuffle
               ? IsUsed
               : E->kind() == Prim::Write && !SteeringReads.empty()))
        HasGrown |= use(E->data(), At);
    }
}

Program::Program(const Trace &Traced) : Traced(Traced) {
  int NextLoop = 0;
  addSteps(NoLoop, 0, Traced.Events.size(), NextLoop);
  classifyVariables();
  findTripCounts();
  DenseSet<std::pair<TermRef, int64_t>> Seen;
  for (auto [At, Own] : enumerate(Steps)) {
    SmallVector<TermRef, 5> Needed =
        Own.Source ? operandsOf(*Own.Source) : SmallVector<TermRef, 5>();
    Needed.push_back(Own.Guard);
    for (TermRef Each : Needed) {
      use(Each, At);
      findPeriods(Each, 1, Seen);
    }
    if (Own.Is == Step::Repeat)
      Loops[Own.Loop].IsBounded = !Own.Guard->has(AnyInput | BlockPosition) &&
                                  supportOf(Own.Guard).Symbols.any();
  }
  findPassedValues();
}

bool Program::onlySyncs(const ThreadSet &Threads, unsigned At) const {
  // Its first iterations have been unrolled, so the steps do not tell.
  const llvm::Loop *Around =
      Traced.Plan.loops().getLoopFor(Steps[At].Source->At->getParent());
  while (Around && Traced.Plan.contentsOf(Around).OnlyWaits)
    Around = Around->getParentLoop();
  return none_of(Steps, [&](const Step &Each) {
    const Event *E = Each.Source;
    return E && (E->touchesShared() || E->What->steersQueue()) &&
           Each.Guard->Members->meets(Threads) &&
           (!Around || Around->contains(E->At));
  });
}

DenseSet<TermRef> Program::inputsSteering(const ThreadSet &Threads) {
  SmallVector<TermRef> Work;
  for (const Step &Each : Steps) {
    const ThreadSet &Who =
        *(Each.Source ? Each.Guard : Traced.Loops[Each.Loop].Entry)->Members;
    if (Who.meets(Threads) &&
        (!Each.Source || Each.Source->What->steersQueue() ||
         Each.Source->What->Group >= Scope::Squad))
      Work.push_back(Each.Guard);
  }
  DenseSet<TermRef> Seen;
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    TermRef T = Work[Next];
    if (!T || T->isFixed() || !Seen.insert(T).second)
      continue;
    append_range(Work, T->Operands);
    Work.push_back(Traced.AtExit.lookup(T));
    if (std::optional<unsigned> Index = symbolOf(T))
      append_values(Work, Symbols[*Index].First, Symbols[*Index].Next);
  }
  return inputsOf(Work);
}

} // namespace cohort::pipeline
