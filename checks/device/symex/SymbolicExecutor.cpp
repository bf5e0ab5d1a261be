#include "checks/device/symex/SymbolicExecutor.h"
#include "checks/device/symex/Arguments.h"
#include "checks/device/symex/Execute.h"
#include "checks/device/symex/Relations.h"
#include "checks/device/symex/SettledLoads.h"
#include "checks/device/trace/Rounds.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cohort {

SymbolicExecutor::SymbolicExecutor(Trace &Out)
    : Out(Out), Plan(Out.Plan), Pool(Out.Pool), State(Out), Values(Out),
      Memory(State, Values), Primitives(State, Values, Memory) {}

const Limit *SymbolicExecutor::exhausted() const {
  return Steps > Limits.Device.Steps.Value ? &Limits.Device.Steps
                                           : Pool.exhausted();
}

const Limit *SymbolicExecutor::run() {
  Out.SingleBlock = all_of(seq(3U), [&](unsigned Dimension) {
    return Values.registers().read("nctaid", Dimension)->Max == 1;
  });
  std::vector<TermRef> Passed = bindArguments(State, Values, Memory);
  Pending[&Plan.kernel().getEntryBlock()].push_back({nullptr, State.Guard, {}});
  executeRegion(nullptr);
  indexTrace();
  if (!Plan.isForPipeline())
    findRounds(Out);
  findLostPrimitives();
  Out.InBlock = Values.registers().inBlock();
  if (Out.Launched.Shapeless)
    Out.InBlock = Pool.both(Out.InBlock, Values.registers().hasOwnIndex());
  if (Plan.hasAccesses())
    relateInputs(Out, Values.registers(), Passed);
  return exhausted();
}

void SymbolicExecutor::indexTrace() {
  for (auto [Index, E] : enumerate(Out.Events)) {
    if ((E.touchesShared() && E.kind() != Prim::Read) ||
        (E.kind() == Prim::Collective && E.address())) {
      Out.SharedWrites.push_back(Index);
      Out.WrittenObjects.push_back(E.sharedObject());
    }
    if (E.kind() == Prim::Assume)
      Out.Assumptions.push_back(Index);
    Out.UsesPointToPointSync |= E.What->isMbarrier() ||
                                E.kind() == Prim::CountedBarrier ||
                                E.What->isOpaqueSync() || E.isRemote();
  }
  if (const FunctionInfo *Info = Plan.code().infoOf(Plan.kernel()))
    for (auto [Name, Parameter] : zip(Info->Parameters, Plan.kernel().args()))
      if (Parameter.getType()->isIntegerTy() && !Name.empty())
        Out.Named.emplace_back(Name, Values.valueOf(&Parameter));
  for (unsigned Dimension = 0; Out.Launched.Cluster && Dimension < 3;
       ++Dimension)
    Out.PlaceInCluster[Dimension] =
        Values.registers().read("cluster_ctaid", Dimension);
  for (unsigned Dimension = 0; Dimension < 3; ++Dimension)
    Out.Named.emplace_back(std::string("blockIdx.") + "xyz"[Dimension],
                           Values.registers().read("ctaid", Dimension));
}

void SymbolicExecutor::executeRegion(const Loop *L) {
  for (const BasicBlock *Block : Plan.blocksOf(L)) {
    if (exhausted())
      return;
    const Loop *Inner = Plan.loops().getLoopFor(Block);
    if (Inner != L)
      executeLoop(*Inner);
    else if (L && Block == L->getHeader())
      continue;
    else if (std::optional<Inflow> In = take(Block))
      executeBlock(Block, *In);
  }
}

void SymbolicExecutor::executeIteration(const Loop &L, const Inflow &In) {
  executeBlock(L.getHeader(), In);
  executeRegion(&L);
}

SymbolicExecutor::Unrolling SymbolicExecutor::unrollingOf(const Loop &L) const {
  const DeviceBudget &Most = Limits.Device;
  KernelPlan::Contents Holds = Plan.contentsOf(&L);
  bool Late = Steps >= Most.LongExecution;
  // Two iterations show a race across the back edge.
  if (Plan.global()) {
    bool IsTree = State.CurrentLoop == NoLoop && !Late && isGeometric(L);
    unsigned Open = IsTree ? Most.OpenIterations.Value : 1;
    return {IsTree ? Limits.Global.TreeIterations : Limits.Global.Iterations,
            Most.StepsInNestedLoop, Open, Open};
  }
  // The model of pipelines runs a paced loop itself, but needs the addresses in
  // any other.
  if (Plan.isForPipeline() && (Holds.IsPaced || Holds.TouchesShared)) {
    unsigned Open = Holds.OnlyWaits ? 2 : 1;
    return {Holds.IsPaced ? Most.PacedIterations : Most.PointToPointIterations,
            Late ? Most.StepsInPlainLoop : Most.StepsInPipeline, Open, Open};
  }
  bool Detailed =
      (State.CurrentLoop == NoLoop || Plan.isForPipeline()) && !Late;
  unsigned MostOpen = Detailed && (Holds.Syncs || Holds.TouchesShared)
                          ? Most.OpenIterations.Value
                          : 1;
  // The distances in a tree or a scan are then constants.
  bool IsTree =
      Detailed && Holds.TouchesShared && Plan.hasAccesses() && isGeometric(L);
  return {Holds.UsesPointToPointSync ? Most.PointToPointIterations
                                     : Most.Iterations,
          Late          ? Most.StepsInLateLoop
          : !Detailed   ? Most.StepsInNestedLoop
          : Holds.Syncs ? Most.StepsInSyncingLoop
                        : Most.StepsInPlainLoop,
          MostOpen, IsTree ? Most.GeometricIterations : MostOpen};
}

/// A loop is unrolled while that is cheap and shows something new.
void SymbolicExecutor::executeLoop(const Loop &L) {
  std::optional<Inflow> Now = take(L.getHeader());
  if (!Now)
    return;
  if (!Plan.isLive(&L))
    return deliver(Plan.control().meetingAfter(L),
                   {L.getHeader(), Now->Guard, {}});

  auto [AllIterations, OwnSteps, MostOpen, MostIfCheap] = unrollingOf(L);
  uint64_t FirstStep = Steps;
  SaveAndRestore Outer(State.Iteration, std::optional(0U));
  for (unsigned Iterations = 1, Open = 0;; ++Iterations) {
    uint32_t FirstOwnTerm = Pool.size();
    executeIteration(L, *Now);
    State.Iteration = Iterations;
    std::optional<Inflow> Next = take(L.getHeader());
    if (!Next || exhausted())
      return;
    Open += !Pool.given(Next->Guard, Now->Guard)->isFixed();
    const Limit *Spent =
        Open >= MostIfCheap                 ? &Limits.Device.OpenIterations
        : Iterations >= AllIterations.Value ? &AllIterations
        : Steps - FirstStep > OwnSteps.Value && Iterations >= MostOpen
            ? &OwnSteps
            : nullptr;
    if (Spent) {
      int Index =
          LoopSummary(*this, L, *Now, std::move(*Next), FirstOwnTerm).run();
      Out.Loops[Index].Spent = Spent;
      Out.Loops[Index].Unrolled = Iterations;
      return;
    }
    Now = std::move(Next);
  }
}

std::optional<Inflow> SymbolicExecutor::take(const BasicBlock *Block) {
  auto *Found = Pending.find(Block);
  if (Found == Pending.end() || Found->second.empty())
    return std::nullopt;
  Inflows All = std::exchange(Found->second, {});
  Inflow Merged = All.pop_back_val();
  for (const Inflow &Earlier : reverse(All)) {
    Merged.Guard = Pool.either(Earlier.Guard, Merged.Guard);
    if (Merged.Phis == Earlier.Phis)
      continue;
    TermRef CameThatWay = Pool.given(Earlier.Guard, Merged.Guard);
    for (auto [Value, Other] : zip(Merged.Phis, Earlier.Phis))
      Value = Pool.select(CameThatWay, Other, Value);
  }
  return Merged;
}

void SymbolicExecutor::executeBlock(const BasicBlock *Block, const Inflow &In) {
  State.Guard = In.Guard;
  ArrayRef<const Instruction *> Todo = Plan.stepsOf(Block);
  Steps += Todo.size();
  Executed.insert(Block);
  for (TermRef Value : In.Phis)
    Out.Values[Todo.consume_front()] = Value;
  for (const Instruction *I : Todo) {
    TermRef Result = nullptr;
    if (Pool.never(State.Guard))
      return;
    if (I->isTerminator())
      executeTerminator(*I);
    else if (const Primitive *P = Plan.code().primitiveOf(*I))
      Result = Primitives.execute(*I, *P);
    else if (const auto *Variable = dyn_cast<AllocaInst>(I))
      Result = Memory.allocate(*I, Variable->getAllocatedType());
    else if (I->mayReadOrWriteMemory())
      Result = Memory.execute(*I, State.Guard);
    else
      Result = Values.compute(*I);
    if (!I->getType()->isVoidTy())
      Out.Values[I] = Result ? Result : Values.varying(I->getType());
  }
}

void SymbolicExecutor::executeTerminator(const Instruction &Last) {
  const BasicBlock *Block = Last.getParent();
  if (isa<UnreachableInst>(Last))
    State.Finished = Pool.either(State.Finished, State.Guard);
  if (Last.getNumSuccessors() == 1)
    send(Block, Last.getSuccessor(0), State.Guard);
  if (Last.getNumSuccessors() < 2)
    return;
  if (!Plan.isLive(Last))
    return deliver(Plan.control().meetingAfter(Block),
                   {Block, State.Guard, {}});
  TermRef Condition = Values.valueOf(Last.getOperand(0));
  if (!Pool.isUniform(Condition) ||
      Pool.uniformity(Condition).Reach != Scope::Grid)
    Out.Branches.push_back({&Last, State.Guard, Condition,
                            static_cast<unsigned>(Out.Events.size())});
  const auto *Switch = dyn_cast<SwitchInst>(&Last);
  if (!Switch) {
    send(Block, Last.getSuccessor(0), Pool.both(Condition, State.Guard));
    send(Block, Last.getSuccessor(1), Pool.without(State.Guard, Condition));
    return;
  }
  TermRef Rest = State.Guard;
  for (const auto &Case : Switch->cases()) {
    TermRef Matches = Pool.apply(Operation::Eq, Condition,
                                 Values.valueOf(Case.getCaseValue()));
    send(Block, Case.getCaseSuccessor(), Pool.both(Matches, Rest));
    Rest = Pool.without(Rest, Matches);
  }
  send(Block, Switch->getDefaultDest(), Rest);
}

void SymbolicExecutor::send(const BasicBlock *From, const BasicBlock *To,
                            TermRef Who) {
  if (Pool.never(Who))
    return;
  Taken.insert({From, To});
  Inflow Sent{From, Who, {}};
  for (const Instruction *I : Plan.stepsOf(To)) {
    const auto *Phi = dyn_cast<PHINode>(I);
    if (!Phi)
      break;
    Sent.Phis.push_back(Values.valueOf(Phi->getIncomingValueForBlock(From)));
  }
  deliver(To, std::move(Sent));
}

void SymbolicExecutor::deliver(const BasicBlock *To, Inflow Sent) {
  assert(To && "threads were sent nowhere");
  bool Leaves = Plan.exits().leaves(Sent.From, To);
  if (Leaves)
    State.Exited = Pool.either(State.Exited, Sent.Guard);
  if (Leaves || Plan.exits().finishes(Sent.From, To))
    State.Finished = Pool.either(State.Finished, Sent.Guard);
  Pending[To].push_back(std::move(Sent));
}

/// The blocks that may be reached, going by the branches that were executed.
DenseSet<const BasicBlock *> SymbolicExecutor::reachableBlocks() const {
  SmallVector<const BasicBlock *> Work = {&Plan.kernel().getEntryBlock()};
  DenseSet<const BasicBlock *> Reachable(from_range, Work);
  while (!Work.empty()) {
    const BasicBlock *Block = Work.pop_back_val();
    bool Decided =
        Executed.contains(Block) &&
        (succ_size(Block) < 2 || Plan.isLive(*Block->getTerminator()));
    for (const BasicBlock *Next : successors(Block))
      if ((!Decided || Taken.contains({Block, Next})) &&
          Reachable.insert(Next).second)
        Work.push_back(Next);
  }
  return Reachable;
}

void SymbolicExecutor::findLostPrimitives() {
  DenseSet<const BasicBlock *> Reachable = reachableBlocks();
  for (const Instruction *I : Plan.primitives())
    if (const BasicBlock *Block = I->getParent();
        Reachable.contains(Block) &&
        !(Executed.contains(Block) && Plan.isLive(*I)) &&
        Plan.code().primitiveOf(*I)->isSync())
      Out.Lost.insert(I);
}

const Limit *execute(std::unique_ptr<Trace> &Out, const KernelPlan &Plan,
                     const LaunchConfig &Launched, LoadTrust Trust) {
  TimeTraceScope Timer("Execute");
  for (;;) {
    Out = std::make_unique<Trace>(Plan, Launched);
    Out->Trust = Trust;
    if (const Limit *Spent = SymbolicExecutor(*Out).run())
      return Spent;
    // A distrusted load is not taken for settled again, so this ends.
    SmallVector<const Instruction *> Unsettled =
        Plan.isForPipeline() || Plan.global()
            ? SmallVector<const Instruction *>()
            : findUnsettledLoads(*Out);
    if (Unsettled.empty())
      return nullptr;
    Trust.Distrusted.insert_range(Unsettled);
  }
}

} // namespace cohort
