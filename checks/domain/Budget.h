// Every limit on the analysis. All are counted in work and not in time, so a
// result is the same on each machine. To reach a limit that can lose a finding
// is a gap. One that costs only precision says so.

#ifndef COHORT_CHECKS_DOMAIN_BUDGET_H
#define COHORT_CHECKS_DOMAIN_BUDGET_H

#include <cstddef>
#include <cstdint>

namespace cohort {

/// A limit that can lose a finding. To reach it is a gap, whose message reads
/// "the limit of <Value> <Unit> was reached".
struct Limit {
  uint64_t Value;
  const char *Unit;
};

/// Normalising a kernel.
struct InliningBudget {
  /// Instructions in a kernel with its calls inlined. A larger kernel is not
  /// analysed.
  unsigned Instructions = 1'000'000;
  /// Nested calls, each of which takes some of the checker's own stack. A
  /// kernel with a deeper chain is not analysed.
  unsigned CallDepth = 500;

  // A call that these limits leave in place is an unknown site if it may sync.
  // It is a gap if it has anything else to check, or may be handed shared
  // memory. Otherwise only its result and what it writes become unknown.

  /// Levels of recursion and of calls through pointers.
  unsigned Rounds = 8;
  /// Instructions that a kernel may gain from all but the first level of its
  /// recursions. A function that calls itself twice doubles with each level.
  unsigned RecursionInstructions = 4000;
  /// How many of those a recursion with no sync may take.
  unsigned PlainRecursionInstructions = 1000;
  /// Functions with something to check in them that one pointer may call.
  unsigned IndirectTargets = 16;
  /// Instructions in a callee that has no sync and names no shared memory.
  unsigned PlainCallee = 4000;
  /// The same for one that takes a pointer, since its call havocs all that the
  /// pointer leads to. It holds while the caller is smaller than RoomyCaller.
  unsigned PlainCalleeWithPointer = 40'000;
  unsigned RoomyCaller = 250'000;

  /// Bytes of an object whose scalars a contract or a statement qualifies one
  /// by one. A larger one is havocked, which is a gap if only a group's root
  /// holds it.
  unsigned QualifiedBytes = 512;
  /// Rounds of splitting the scalar members off local structs. Precision only:
  /// a member that stays in memory is tracked there.
  unsigned MemberSplits = 3;
  /// Bytes of a variable that starts out as an unknown value. Precision only: a
  /// larger one starts out undefined, which differs only for a program that
  /// uses it before setting it.
  unsigned HavockedVariableBytes = 32;
};

/// Following host code to its launches.
/// A step is about one IR instruction. A launch whose kernel or shape was lost
/// to one of these limits is a gap, except where the limit says otherwise.
struct HostBudget {
  /// Steps for one file. Once they are spent, each further entry function gets
  /// only LateEntrySteps.
  size_t FileSteps = 8'000'000;
  size_t LateEntrySteps = 50'000;
  /// Steps from one entry function, after which no call that may launch is
  /// followed: its callee is run once more, on unknown arguments.
  size_t EntrySteps = 5'000'000;
  /// The functions that are running at that point are abandoned once they have
  /// taken these multiples of the entry's steps.
  size_t LauncherOverrunFactor = 2;
  size_t EntryOverrunFactor = 3;

  /// Nested calls, and nested calls of one function on known arguments.
  unsigned CallDepth = 64;
  unsigned RecursionDepth = 12;
  /// Steps for one call of a helper, which is a function that launches nothing.
  size_t HelperCallSteps = 24'000;
  /// A helper that has exceeded that this often is no longer followed.
  unsigned HelperOverruns = 2;
  /// Calls that take more than CheapCallSteps are added up for each helper.
  /// Past HelperTotalSteps, it is followed only on known arguments.
  size_t CheapCallSteps = 1'500;
  size_t HelperTotalSteps = 100'000;
  /// Instructions of a helper that is stored for other files to call.
  unsigned StoredHelperSize = 400;

  /// Iterations of a loop that are run one by one, and the steps that they may
  /// take. One iteration on havocked values stands for the rest.
  int64_t LoopIterations = 66;
  size_t LaunchingLoopSteps = 300'000;
  size_t OtherLoopSteps = 12'000;

  /// Rows of a table that is read at an unknown index.
  unsigned TableRows = 64;
  /// Separate values in one object.
  unsigned ObjectCells = 1'024;
  /// Bytes that are copied from an address which is not known exactly.
  int64_t InexactCopyBytes = 256;
  /// Nodes in a choice between pointers that is loaded from or stored to.
  unsigned PointerChoiceNodes = 80;
  /// Depth of a term, which bounds every recursion over terms.
  unsigned TermDepth = 400;
  /// Nodes of a term that are searched for choices which the path decides.
  unsigned ResolvedNodes = 200;

  /// Times that one launch is split on the choices in its kernel and shape.
  unsigned LaunchSplits = 400;
  /// Attributes that are read from one launch's configuration.
  size_t LaunchAttributes = 16;
  /// Shapes of one kernel at one launch. One more record covers the rest.
  size_t ShapesPerLaunch = 128;
  /// Records of one shape there that differ in grid or arguments. One more
  /// covers the rest, which is a gap only if the grid must fit a cluster.
  size_t VariantsPerShape = 6;
  /// Rounds and steps of the search for inputs that lead to a launch.
  unsigned WitnessRounds = 3;
  size_t WitnessSteps = 20'000;

  /// Precision only: the largest power of two that this search tries unasked.
  /// It also tries each constant in a condition, and the ends of each range.
  int64_t LargestGuess = 1 << 24;
  /// Precision only: leaves of a choice between constants that arithmetic is
  /// folded into. A larger choice is still split at the launch.
  unsigned FoldedAlternatives = 64;
  /// Precision only: terms that are visited to find one range, and to refine
  /// ranges by one condition. The others keep a wider range.
  unsigned RangeNodes = 300;
  unsigned RefinedNodes = 96;
  /// Precision only: times that a range is widened at a loop's head before it
  /// becomes the whole type.
  unsigned Widenings = 2;
  /// Precision only: the last conditions before a launch that may rule out a
  /// case which is not supplied anyway.
  unsigned NearestGuards = 6;
  /// Precision only: scalars that are read from a launch's arguments, and the
  /// length of an array among them. The kernel takes the others as free.
  size_t ArgumentScalars = 256;
  uint64_t ArgumentArrayLength = 8;
  /// Precision only: addresses derived in a row from a global variable, after
  /// which it counts as written.
  unsigned DerivedAddressDepth = 8;
  /// Precision only: the height of a std::map's tree. To build a higher one
  /// takes a loop that reaches LoopIterations first.
  unsigned SearchTreeHeight = 128;
  /// Precision only: launches of one kernel that each is compared with, to see
  /// whether the GPU's model chooses between them. The rest stay supplied.
  size_t ComparedLaunches = 64;
  /// Precision only: a launch with more distinct sizes than this above the
  /// hardware's limit comes from a loop on a free input, and so is free too.
  size_t OversizedBlocks = 8;
  /// Precision only: a clamp to more than this is not meant for a block, so the
  /// size counts as free.
  int64_t LargestBlockClamp = 1 << 16;
  /// Precision only: calls that the notes of a finding show.
  size_t CallNotes = 8;

  /// Precision only: nodes in the formula of a launch. Past this it has none,
  /// which is a gap if the formula was for its dynamic shared memory.
  size_t FormulaNodes = 300;
  /// Precision only: a bound on an argument up to this may be meant for a
  /// shared array.
  int64_t LargestArrayBound = 1 << 16;

  /// Launches that one which starts early is known to follow. The others count
  /// as not in sight, which is a gap.
  size_t EarlierLaunches = 16;

  /// Not a limit: the steps that each recorded case of a launch is charged.
  size_t StepsPerCase = 50;
};

/// The analysis of a kernel. Its plain numbers cost precision only: past one, a
/// value or a verdict is unknown, and the obligations that needed it say so.
struct DeviceBudget {
  // One kernel, over all its launches.

  /// Past this, a block shape that was seen is only proved, and not searched.
  Limit KernelWork{150'000, "terms for the launches of one kernel"};
  /// Past this, the join analyses a kernel again only for a new kind of launch,
  /// or where that may clear a warning.
  Limit FileWork{300'000, "terms for the kernels of one file"};
  /// What one trace costs besides its terms, in terms.
  unsigned TraceOverhead = 2000;

  // Slicing.

  /// In a larger kernel, the values that go to shared memory are not followed.
  Limit SharedValues{20'000, "instructions for following shared values"};
  /// In a larger kernel, reads of elements that no thread wrote are not.
  Limit UnwrittenReads{3'000, "instructions for following unwritten reads"};

  // Symbolic execution, at one launch. The first three end it.

  Limit Steps{5'000'000, "instructions executed for one launch"};
  Limit Terms{2'000'000, "terms for one launch"};
  Limit TableEntries{40'000'000, "table entries for one launch"};
  /// A loop is unrolled this far. One symbolic iteration stands for the rest.
  Limit Iterations{64, "unrolled iterations"};
  /// The same for a loop with named barriers or mbarriers, whose arrivals have
  /// to add up.
  Limit PointToPointIterations{256, "unrolled iterations"};
  /// The same for a loop whose bound depends on input. Two iterations show a
  /// race across the back edge.
  Limit OpenIterations{2, "unrolled iterations of a loop with an open bound"};
  /// The same for one that doubles or halves what it tests, which takes it past
  /// any block's size.
  unsigned GeometricIterations = 12;
  /// A loop is unrolled for this many instructions: one that syncs, one that
  /// does not, one within a summarised loop, and one late in a long execution.
  Limit StepsInSyncingLoop{12'000, "unrolled instructions of a loop"};
  Limit StepsInPlainLoop{1'500, "unrolled instructions of a loop"};
  Limit StepsInNestedLoop{600, "unrolled instructions of an inner loop"};
  Limit StepsInLateLoop{100,
                        "unrolled instructions of a loop in a long kernel"};
  /// An execution is long after this many instructions.
  unsigned LongExecution = 300'000;
  /// A loop's invariant is weakened step by step this often, and then at once.
  unsigned InvariantPasses = 5;
  /// Older guarded values of a local variable are merged into one choice.
  unsigned LocalLayers = 6;
  /// A larger initialiser of a local array is copied as one opaque value.
  unsigned BytesCopiedByWord = 256;

  // Terms.

  /// A deeper term is havocked, which bounds all recursion over terms.
  unsigned TermDepth = 200;
  /// How far a term is taken apart to look for a pattern in it.
  unsigned PatternDepth = 32;
  /// An operation is distributed over a choice of constants this deep.
  unsigned ChoiceDepth = 12;
  /// A longer sum, as an accumulator makes, becomes one summand of the next.
  unsigned Summands = 12;

  // Witnesses. What a failed search was for stays unknown, and is a gap.

  /// Sites, and visits of one site, for which a witness is looked for.
  Limit WitnessSearches{200, "searches for threads that part"};
  Limit WitnessSearchesPerSite{4, "searches for threads that part at one sync"};
  /// Pairs of threads that one such search tries.
  unsigned WitnessPairs = 24;
  /// Changes of input in one search, and how many of them may lead nowhere.
  unsigned SearchSteps = 40;
  unsigned SearchDeadEnds = 4;
  /// Terms that one change of input visits.
  unsigned SearchVisits = 4000;
  Limit SearchWork{1'500'000, "terms evaluated in searches for inputs"};

  // Runs on concrete inputs.

  Limit RunWork{2'000'000, "terms evaluated in one run"};
  /// Iterations tried one by one to find where a loop ends.
  unsigned IterationTrials = 48;
  /// Runs are added to reach all code: this many always, and more while the
  /// next limit allows.
  unsigned CoveringRuns = 6;
  Limit CoveringWork{50'000, "events in runs to reach all code"};
  Limit BarrierSkippingRuns{3, "runs that skip a barrier"};
  Limit SplitRuns{6, "runs in which a warp parts"};
  Limit LeaverRuns{3, "runs in which threads return early"};
  Limit RaceCells{3'000'000, "shared accesses in one run"};
  Limit HarmlessConflicts{64, "harmless conflicts between two accesses"};
  /// Enough for each thread of a block against two others.
  Limit EqualStores{2'048, "pairs of threads that store equal values"};
  Limit TreeEvents{5'000, "events for following reduction trees"};

  // Proofs about memory.

  Limit PairWork{60'000'000, "steps in comparing shared accesses"};
  Limit OpenPairs{5'000, "pairs of accesses for the solver"};
  /// Z3 counts its work in units of its own. The default run looks for
  /// findings, and a proof of races gets more.
  Limit SearchQuery{100'000, "solver steps for one question"};
  Limit SearchQueries{500'000, "solver steps for one kernel"};
  Limit ProofQuery{600'000, "solver steps for one question"};
  Limit ProofQueries{4'000'000, "solver steps for one kernel"};
  /// What a question costs besides the solver's work, in those units.
  unsigned QueryOverhead = 1'000;
  /// Terms that one question spells out. The rest are free values.
  unsigned QueryTerms = 1'500;
  /// Products of two variables in one question. The rest are free values.
  unsigned Products = 24;
  /// Times that a model with a wrong product is ruled out.
  unsigned ProductRefinements = 4;
  /// Summands of a table's closed form. A more irregular table is listed.
  unsigned ClosedFormSummands = 8;
  /// Bits of a value that a bitwise operation is spelt out for.
  unsigned BitwiseBits = 12;
  /// Syncs that are looked at for one that surely follows or precedes an
  /// access, and that one question takes into account.
  unsigned NearbySyncs = 96;
  /// Executions in which loads from shared memory are presumed not to race.
  unsigned Presumptions = 3;

  // Pipelines.

  /// Precision only: how far loops are unrolled for the model. It runs the rest
  /// of a paced loop itself.
  Limit PacedIterations{16, "unrolled iterations"};
  Limit StepsInPipeline{40'000, "unrolled instructions of a loop"};
  /// A step is about one sync or access by one warp. The default run looks for
  /// findings, and a proof gets more.
  Limit PipelineSearch{400'000, "steps in running the pipeline"};
  Limit PipelineProof{12'000'000, "steps in running the pipeline"};
  Limit PipelineClasses{400, "parts of warps that sync apart"};
  /// Faults for which inputs are looked for.
  unsigned PipelineWitnesses = 12;
  /// How long a state keeps a fact, in newer facts about the same inputs. Where
  /// that gives a fault on an impossible path, it is tripled up to the second.
  unsigned RecentFacts = 4;
  unsigned MostRecentFacts = 36;
  /// States of one form that a new one is compared with, to widen it.
  size_t ComparedStates = 24;
  /// Laps that are tried in showing that one state stands for another.
  unsigned LapTrials = 32;
  /// Bytes of a shared variable through which roles are taken to pass values.
  int64_t PassedBytes = 256;
  /// Loops of a constant length are run exactly for this many iterations.
  int64_t ExactIterations = 300;
  /// Unbounded counts in one state.
  unsigned LapCounts = 6;
  /// Values that roles have passed to each other, in one state.
  unsigned Tokens = 24;
  /// A count is split by its remainder, for moduli up to this.
  int64_t LargestModulus = 64;
};

/// The searches for faults in global memory.
struct GlobalBudget {
  /// Launches of one kernel that differ in their shapes or constants.
  Limit Launches{24, "launches of one kernel"};
  Limit EarlyLaunches{16, "early launches of one kernel"};
  /// Precision only: how far a loop is unrolled, and one that doubles or halves
  /// what it tests. One summarised iteration follows.
  Limit Iterations{1, "unrolled iterations"};
  Limit TreeIterations{6, "unrolled iterations"};
  /// Precision only: the threads at each end of a block that stand for it, in
  /// all blocks but the first.
  unsigned EdgeThreads = 4;
  /// Precision only: the pairs of threads that are tried for two accesses, of
  /// each kind: in one warp, in one block and in two blocks.
  unsigned Attempts = 16;
  Limit Accesses{1'000, "global accesses in one kernel"};
  Limit PairWork{2'000'000, "steps in comparing global accesses"};
  Limit Waits{48, "volatile or atomic loads that steer threads"};
};

struct Budget {
  InliningBudget Inlining;
  HostBudget Host;
  DeviceBudget Device;
  GlobalBudget Global;
};

inline constexpr Budget Limits;

} // namespace cohort

#endif
