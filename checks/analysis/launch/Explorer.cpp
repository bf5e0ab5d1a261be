#include "checks/analysis/launch/Explorer.h"
#include "checks/analysis/launch/Interpreter.h"
#include "checks/analysis/launch/Thin.h"
#include "checks/facts/IRInfo.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cohort::host {

/// In units of work. Past the file's budget, each further entry gets the least.
static constexpr size_t FileBudget = 8000000;
static constexpr size_t EntryBudget = 5000000;
static constexpr size_t LeastBudget = 50000;

static std::vector<const Function *> constructorsOf(const Module &M) {
  std::vector<const Function *> Constructors;
  const GlobalVariable *List = M.getGlobalVariable("llvm.global_ctors");
  if (List && List->hasInitializer())
    for (const Value *Item : List->getInitializer()->operands())
      if (const auto *F = dyn_cast_or_null<Function>(
              cast<Constant>(Item)->getAggregateElement(1));
          F && !F->isDeclaration())
        Constructors.push_back(F);
  return Constructors;
}

/// A stub passes its own address to the runtime, which does not count.
static bool isPassedAround(const Function &Stub) {
  return any_of(Stub.uses(), [&](const Use &U) {
    const auto *I = dyn_cast<Instruction>(U.getUser());
    const auto *Call = dyn_cast_or_null<CallBase>(I);
    return !I || (I->getFunction() != &Stub && !(Call && Call->isCallee(&U)));
  });
}

static bool haveSameBlock(const Launch &A, const Launch &B) {
  return all_of(zip(A.Block, B.Block), [](const auto &Pair) {
    auto [X, Y] = Pair;
    return X.Min == Y.Min && X.Max == Y.Max;
  });
}

/// Where the GPU's model picks between launches of one kernel, each may be
/// meant for another build of that kernel than the one being checked.
static void doubtMachineChoices(std::vector<FoundLaunch> &Found) {
  constexpr size_t MaxRivals = 64;
  MapVector<const GlobalValue *, SmallVector<FoundLaunch *, 2>> ByKernel;
  for (FoundLaunch &F : Found)
    if (F.On->Traits & Machine)
      ByKernel[F.Case.Kernel].push_back(&F);
  SmallSetVector<FoundLaunch *, 8> Doubted;
  for (const auto &[Kernel, Rivals] : ByKernel)
    for (FoundLaunch *A : Rivals)
      for (FoundLaunch *B : ArrayRef(Rivals).take_front(MaxRivals)) {
        const Launch &X = A->Case.Facts;
        const Launch &Y = B->Case.Facts;
        if (haveSameBlock(X, Y) && X.Cooperative == Y.Cooperative &&
            X.Clustered == Y.Clustered)
          continue;
        const Path *Shared = commonStart(A->On, B->On);
        if (Shared != A->On && Shared != B->On &&
            stepAfter(Shared, A->On)->Condition->has(Machine) &&
            stepAfter(Shared, B->On)->Condition->has(Machine))
          Doubted.insert_range(std::array{A, B});
      }
  for (FoundLaunch *F : Doubted)
    withdraw(F->Case.Facts);
}

static void addPlaces(const FoundLaunch &Found, HostProgram &Program,
                      Launch &L) {
  constexpr size_t MaxNotes = 8;
  L.Loc = sourceLocOf(Found.Calls.front().first->getDebugLoc());
  for (auto [Call, Callee] :
       ArrayRef(Found.Calls).drop_front().take_front(MaxNotes)) {
    const std::string &Name = Program.describe(*Callee).Name;
    L.Calls.push_back({sourceLocOf(Call->getDebugLoc()),
                       Name == "lambda"
                           ? "through the call to a lambda here"
                           : "through the call to '" + Name + "' here"});
  }
  if (Found.Case.Processors)
    L.Calls.push_back({L.Loc, "the grid has this size on a device with " +
                                  std::to_string(Found.Case.Processors) +
                                  " multiprocessors"});
}

void Explorer::collect(std::vector<FoundLaunch> &Found, const Function &Entry,
                       const World &W) {
  doubtMachineChoices(Found);
  bool IsExport = isExported(Entry);
  for (FoundLaunch &F : Found) {
    const LaunchCase &Case = F.Case;
    bool FromOthers = (Case.ShapeTraits & Imported) || W.TrustedExport;
    bool FromCaller = IsExport && ((Case.ShapeTraits & Pointee) ||
                                   (Case.Traits & Parameter) || !Case.Kernel);
    NeedsOthers |= FromOthers;
    if (FromCaller)
      OpenEntries.insert(&Entry);
    F.Case.Facts.Open = FromOthers || FromCaller || F.PassesExport;
    HasUnknownKernel |= !Case.Kernel;
    if (Case.Kernel && F.Calls.empty())
      loseSightOf(*Case.Kernel);
  }
  erase_if(Found, [](const FoundLaunch &F) {
    return !F.Case.Kernel || F.Calls.empty();
  });
  thin(Found);
  for (FoundLaunch &F : Found) {
    Launch &L = F.Case.Facts;
    addPlaces(F, Program, L);
    if (IsExport)
      L.Entry = Entry.getName();
    Launches.push_back({F.Case.Kernel, &Entry, std::move(L)});
  }
}

void Explorer::run(const Function &Entry, bool ArgumentsAreFree) {
  if (!Entries.insert(&Entry))
    return;
  World W(Program, Entry.getDataLayout());
  W.FromMain = Entry.getName() == "main";
  Interpreter Run(W, Work < Budget ? EntryBudget : LeastBudget);
  Run.run(Entry, ArgumentsAreFree ? Parameter : Parameter | Lost,
          W.FromMain ? constructorsOf(*Entry.getParent())
                     : std::vector<const Function *>());
  Work += W.Terms.Work;
  collect(Run.Launches, Entry, W);
  Entered.insert_range(Run.Notes.Entered);
  GivenCluster.insert_range(Run.Notes.GivenCluster);
  UnknownCalls.insert_range(Run.Notes.UnknownCalls);
  if (!Run.Notes.EnteredFromOutside.empty())
    Crossings[&Entry] = std::move(Run.Notes.EnteredFromOutside);
  for (const GlobalValue *G : Run.Notes.CalledBlindly)
    if (CalledBlindly.insert(G))
      Queue.emplace_back(cast<Function>(G), true);
  for (const GlobalValue *G : W.Leaked)
    loseSightOf(*G);
}

void Explorer::loseSightOf(const GlobalValue &Named) {
  const GlobalValue &G = *Program.resolve(&Named);
  if (!Program.mayLaunch(G) || !Leaked.insert(&G))
    return;
  if (!kernelName(G).empty()) {
    EscapedKernels.insert(&G);
  } else if (const auto *F = dyn_cast<Function>(&G)) {
    CalledBlindly.insert(F);
    if (!F->isDeclaration())
      Queue.emplace_back(F, false);
  } else {
    GlobalSet Held;
    addReferences(G, Held);
    for (const GlobalValue *Inner : Held)
      loseSightOf(*Inner);
  }
}

void Explorer::drain() {
  while (!Queue.empty())
    for (auto [F, ArgumentsAreFree] : std::exchange(Queue, {}))
      run(*F, ArgumentsAreFree);
}

void Explorer::explore(const Module &M) {
  Budget = Work + FileBudget;
  std::vector<const Function *> Candidates;
  for (const Function &F : M)
    if (Program.mayLaunch(F) && kernelName(F).empty() &&
        !Program.resolve(&F)->isDeclaration())
      Candidates.push_back(&F);

  GlobalSet Reached;
  for (const Function *F : Candidates)
    if (F->use_empty() && !F->isDeclaration()) {
      run(*F, /*ArgumentsAreFree=*/true);
      Reached.insert(F);
    }
  drain();

  // Functions that may be called through a pointer, or only by each other.
  for (size_t Before = 0; Before != Entries.size() + 1;) {
    Before = Entries.size() + 1;
    for (const Function *F : Candidates) {
      if (!F->hasAddressTaken())
        continue;
      const auto *Body = cast<Function>(Program.resolve(F));
      if (!Entered.contains(Body) && CalledBlindly.insert(Body))
        run(*Body, /*ArgumentsAreFree=*/true);
      else if (UnknownCalls.contains(F->getFunctionType()))
        loseSightOf(*Body);
      Reached.insert(F);
    }
    drain();
  }
  closeOverReferences(Reached);
  for (const Function *F : Candidates)
    if (!Reached.contains(F) && !Entered.contains(F) && isExported(*F))
      run(*F, /*ArgumentsAreFree=*/true);
  drain();

  for (const Function &F : M)
    if (HasUnknownKernel && !kernelName(F).empty() && isPassedAround(F))
      EscapedKernels.insert(&F);
  for (KernelLaunch &L : Launches)
    if (GivenCluster.contains(L.Kernel) && L.Facts.Clustered == Answer::No)
      L.Facts.Clustered = Answer::Unknown;
  HasUnknownKernel = false;
}

} // namespace cohort::host
