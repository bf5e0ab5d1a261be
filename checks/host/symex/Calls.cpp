#include "checks/host/symex/Calls.h"
#include "checks/host/launch/Cases.h"
#include "checks/host/models/ApiModels.h"
#include "checks/host/models/LaunchApi.h"
#include "checks/host/models/TensorMap.h"
#include "checks/host/symex/Instructions.h"
#include "checks/host/symex/OpaqueCall.h"
#include "checks/host/symex/SymbolicExecutor.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace cohort::host {

namespace {

/// What is done about a call that has no model.
enum class Decision : uint8_t {
  Follow,
  /// There is no body that would tell more.
  Opaque,
  /// A limit of the HostBudget was reached.
  TooDeep,
  TooCostly,
};

/// Executes the calls that one frame makes.
class CallExecutor {
public:
  explicit CallExecutor(Frame &Current)
      : Current(Current), Ctx(Current.Ctx), Terms(Ctx.Terms) {}

  const Term *call(const CallBase &Call, State &S);

private:
  const Term *callTarget(const CallBase &Call, const Term *Target,
                         ArrayRef<const Term *> Arguments, State &S);
  const Term *callFunction(const CallBase &Call, const Function &F,
                           ArrayRef<const Term *> Arguments, State &S);
  Decision follow(const CallBase &Call, const Function &F,
                  ArrayRef<const Term *> Arguments, State &S);
  Decision followIntoOtherFile(const CallBase &Call, const Function &F,
                               ArrayRef<const Term *> Arguments, State &S);
  bool isInSequence(const CallBase &Call) const;
  Decision decide(const CallBase &Call, const Function &F,
                  ArrayRef<const Term *> Arguments, const State &S);

  Frame &Current;
  ExecutionContext &Ctx;
  TermPool &Terms;
};

} // namespace

const Term *CallExecutor::call(const CallBase &Call, State &S) {
  Values Arguments;
  for (const Value *Argument : Call.args())
    Arguments.push_back(Current.valueOf(Argument));
  if (Call.isInlineAsm())
    return havocCall(Ctx, Call, nullptr, Arguments, S);
  const Term *Target = Current.valueOf(Call.getCalledOperand());
  // Between `<<<>>>` and its stub only the kernel's arguments are evaluated, so
  // a void call through an unknown pointer there is the stub.
  const auto *Known = Target->is(Op::Address)
                          ? dyn_cast_or_null<GlobalValue>(Target->Source)
                          : nullptr;
  if (Known ? !kernelName(*Known).empty()
            : Current.Configuration && Call.getType()->isVoidTy()) {
    launchByStub(Current, Call, Target, Arguments, S);
    return nullptr;
  }
  return callTarget(Call, Target, Arguments, S);
}

/// Turns the havocked result of parsing the command line into a free input.
/// Calls that ask for different options give independent inputs.
static const Term *asCommandLineInput(const Term *Result, const Term *Parser,
                                      ArrayRef<const Term *> Arguments,
                                      TermPool &Terms) {
  // In a run from main, argv is the only parameter that is a pointer.
  auto IsArgv = [](const Term *T) {
    return T->is(Op::Symbol) && T->Bits == 64 && T->Traits == Parameter;
  };
  if (!Result->has(Lost) || none_of(Arguments, IsArgv))
    return Result;
  return Terms.symbol(Result->Bits, 0, nullptr,
                      {Terms.tuple({Parser, Arguments.back()})});
}

const Term *CallExecutor::callTarget(const CallBase &Call, const Term *Target,
                                     ArrayRef<const Term *> Arguments,
                                     State &S) {
  if (Target->is(Op::Choice) && Target->has(Addresses) &&
      !Ctx.isOutOfBudget()) {
    SmallVector<State, 0> Ends;
    const Term *If = Target->Ops[0];
    for (unsigned Arm : {1, 2}) {
      State End = {Ctx.Paths.assume(S.On, Arm == 1 ? If : Terms.negation(If)),
                   S.Mem,
                   {}};
      if (!End.On || Target->Ops[Arm]->equals(0))
        continue;
      const Term *Result = callTarget(Call, Target->Ops[Arm], Arguments, End);
      End.Carried.assign(Result ? 1 : 0, Result);
      if (End.On)
        Ends.push_back(std::move(End));
    }
    S = mergeStates(Ends, Ctx).value_or(State::unreachable(Ctx));
    return S.Carried.empty() ? nullptr : S.Carried.front();
  }
  const auto *F = Target->is(Op::Address)
                      ? dyn_cast_or_null<Function>(Target->Source)
                      : nullptr;
  if (F && !kernelName(*F).empty()) {
    launchByStub(Current, Call, Target, Arguments, S);
    return nullptr;
  }
  if (F) {
    const Term *Result = callFunction(Call, *F, Arguments, S);
    return Result && Ctx.FromMain && Call.getType()->isIntegerTy() &&
                   !Ctx.Program.mayLaunch(*F)
               ? asCommandLineInput(Result, Target, Arguments, Terms)
               : Result;
  }
  if (encodesTensorMap(Call) && !Target->has(Addresses)) {
    encodeTensorMap(Arguments, S.Mem, Terms);
    return Terms.symbol(32, Status);
  }
  // A choice between known callees gets here only once the steps are spent.
  Ctx.Notes.RanOutOfSteps |= Target->is(Op::Choice) && Target->has(Addresses);
  Ctx.Notes.UnknownCalls.insert(Call.getFunctionType());
  S.Mem.escape(Target);
  return havocCall(Ctx, Call, nullptr, Arguments, S);
}

/// Whether running a function on \p Argument can tell more than running it on
/// an unknown.
static bool isInformative(const Term *Argument, const Path *On,
                          ExecutionContext &Ctx) {
  const Term *Base = stripCasts(Argument->base());
  return !Base->isLeaf() || Base->has(Occupancy | Processors) ||
         (Base->Bits < 64 &&
          !(Ctx.Paths.rangeOf(Base, On) == Range::all(Base->Bits))) ||
         Ctx.Paths.rangeOf(Base, On).Step != 1;
}

/// Whether another call that launches comes before it or after it. The arms of
/// a dispatcher's switch are no sequence.
bool CallExecutor::isInSequence(const CallBase &Call) const {
  return any_of(instructions(Current.Function), [&](const Instruction &I) {
    const auto *Other = dyn_cast<CallBase>(&I);
    return Other && Other != &Call && Other->getCalledFunction() &&
           Ctx.Program.mayLaunch(*Other->getCalledFunction()) &&
           (isPotentiallyReachable(Other, &Call) ||
            isPotentiallyReachable(&Call, Other));
  });
}

Decision CallExecutor::decide(const CallBase &Call, const Function &F,
                              ArrayRef<const Term *> Arguments,
                              const State &S) {
  unsigned Depth = 0;
  unsigned Recursion = 0;
  for (const Frame *Outer = &Current; Outer; Outer = Outer->Caller) {
    ++Depth;
    Recursion += &Outer->Function == &F;
  }
  auto IsKnown = [](const Term *T) { return T->Alternatives != 0; };
  if (F.isDeclaration())
    return F.hasFnAttribute(DroppedBody) ? Decision::TooCostly
                                         : Decision::Opaque;
  if (Depth > Limits.Host.CallDepth || Recursion > Limits.Host.RecursionDepth ||
      (Recursion > 1 && !all_of(Arguments, IsKnown)))
    return Decision::TooDeep;
  if (!Ctx.Program.mayLaunch(F)) {
    if (F.isVarArg() || mayBeReplaced(F))
      return Decision::Opaque;
    const HostFunction &Helper = Ctx.Program.describe(F);
    bool IsAffordable = Helper.Overruns < Limits.Host.HelperOverruns &&
                        (Helper.Work < Limits.Host.HelperTotalSteps ||
                         all_of(Arguments, IsKnown));
    return IsAffordable ? Decision::Follow : Decision::TooCostly;
  }
  if (F.getParent() != Current.Function.getParent() &&
      none_of(Arguments,
              [&](const Term *T) { return isInformative(T, S.On, Ctx); }) &&
      !(Ctx.Program.followsStreams() && isInSequence(Call))) {
    Ctx.Notes.CalledOnUnknowns.insert(&F);
    return Decision::Opaque;
  }
  return Ctx.isOutOfBudget() ? Decision::TooCostly : Decision::Follow;
}

/// Gives Follow if the call was run to its end, and otherwise leaves \p S.
Decision CallExecutor::follow(const CallBase &Call, const Function &F,
                              ArrayRef<const Term *> Arguments, State &S) {
  HostFunction &Callee = Ctx.Program.describe(F);
  Terms.Work += S.Mem.size() / 8;
  State Inside = S;
  size_t LaunchCount = Ctx.Launches.size();
  size_t Start = Terms.Work;
  size_t Allowance = Ctx.Program.mayLaunch(F)
                         ? Limits.Host.LauncherOverrunFactor * Ctx.Budget
                     : Ctx.isOutOfBudget() ? Limits.Host.CheapCallSteps
                                           : Limits.Host.HelperCallSteps;
  Frame Inner(Ctx, F, &Call, &Current, Start + Allowance);
  bool Finished = SymbolicExecutor::run(Inner, Arguments, Inside);
  if (Terms.Work - Start > Limits.Host.CheapCallSteps &&
      Ctx.Launches.size() == LaunchCount)
    Callee.Work += Terms.Work - Start;
  if (Finished) {
    S = std::move(Inside);
    return Decision::Follow;
  }
  Ctx.Launches.resize(LaunchCount);
  if (!Inner.isPastDeadline())
    return Decision::Opaque;
  ++Callee.Overruns;
  return Decision::TooCostly;
}

/// Follows all of a launcher or none of it. One that is cut short would leave
/// the functions below it to be run on values that mean nothing.
Decision CallExecutor::followIntoOtherFile(const CallBase &Call,
                                           const Function &F,
                                           ArrayRef<const Term *> Arguments,
                                           State &S) {
  auto Found = std::tie(Ctx.Notes, Ctx.Leaked, Ctx.Exposed);
  std::tuple<RunNotes, GlobalSet, GlobalSet> Before = Found;
  size_t LaunchCount = Ctx.Launches.size();
  bool HadRunOut = std::exchange(Ctx.Notes.RanOutOfSteps, false);
  State Inside = S;
  Decision Decided = follow(Call, F, Arguments, Inside);
  if (Decided == Decision::TooCostly ||
      (Ctx.isOutOfBudget() && Ctx.Notes.RanOutOfSteps)) {
    Found = std::move(Before);
    Ctx.Launches.resize(LaunchCount);
    return Decision::TooCostly;
  }
  Ctx.Notes.RanOutOfSteps |= HadRunOut;
  if (Decided == Decision::Follow) {
    Ctx.Notes.EnteredFromOutside.insert(&F);
    S = std::move(Inside);
  }
  return Decided;
}

const Term *CallExecutor::callFunction(const CallBase &Call, const Function &F,
                                       ArrayRef<const Term *> Arguments,
                                       State &S) {
  HostFunction &Callee = Ctx.Program.describe(F);
  if (Callee.Model != Api::None)
    if (const Term *Result =
            callApi(Current, Callee.Model, Call, F, Arguments, S))
      return Result;
  if (F.isDeclaration() && Call.getCalledFunction() == &F &&
      canConstantFoldCallTo(&Call, &F) &&
      none_of(F.args(),
              [](const Argument &A) { return A.getType()->isPointerTy(); }))
    return foldOrHavoc(Current, Call);
  if (const Term *Result = Ctx.Objects.call(F, Arguments, S.Mem))
    return Result;
  bool MayLaunch = Ctx.Program.mayLaunch(F);
  bool IsForeign = MayLaunch && !F.isDeclaration() &&
                   F.getParent() != Current.Function.getParent();
  Decision Decided = decide(Call, F, Arguments, S);
  if (Decided == Decision::Follow)
    Decided = IsForeign ? followIntoOtherFile(Call, F, Arguments, S)
                        : follow(Call, F, Arguments, S);
  if (Decided == Decision::Follow)
    return S.Carried.empty() ? nullptr : S.Carried.front();
  if (MayLaunch && !F.isDeclaration() &&
      !Ctx.Notes.CalledOnUnknowns.contains(&F)) {
    Ctx.Leaked.insert(&F);
    if (Decided == Decision::TooDeep)
      Ctx.Notes.TooDeep.insert(&F);
    Ctx.Notes.RanOutOfSteps |= Decided == Decision::TooCostly;
  }
  return havocCall(Ctx, Call, &F, Arguments, S,
                   Decided == Decision::Opaque ? 0 : CostlyCall);
}

const Term *executeCall(Frame &Current, const CallBase &Call, State &S) {
  return CallExecutor(Current).call(Call, S);
}

} // namespace cohort::host
