#include "checks/device/memory/RaceQuery.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace cohort {

using z3::expr;

static TermRef addressOf(const SharedAccess &A) {
  return A.Low->Exact ? A.Low : A.Address;
}

/// The thread makes one of the accesses, within its object. Returns its
/// address.
expr RaceQuery::placeOf(Family Accesses, const Visit &At) {
  const SharedAccess &Own = *Accesses.front();
  Asked.require(Asked.holds(Own.Source->Guard, At));
  Asked.linkIterations(At);
  if (At.During)
    Asked.keepAssertions(At);
  expr Place = Asked.address(addressOf(Own), At);
  expr Offset = Offsets.emplace_back(
      Accesses.size() > 1 ? Asked.function(0, false)() : Asked.number(0));
  if (Accesses.size() > 1) {
    z3::expr_vector Choices(Asked.context());
    for (const SharedAccess *Each : Accesses)
      Choices.push_back(
          Offset == Asked.number(Each->Address->Number - Own.Address->Number));
    Asked.require(mk_or(Choices));
    Place = Place + Offset;
  }
  z3::expr_vector Inside(Asked.context());
  for (uint64_t Object : Own.Objects) {
    int64_t Base = addresses::Shared.baseOf(Object);
    Inside.push_back(Asked.within(
        Place, Base, Base + mostBytesOf(Traced.Objects[Object]) - 1));
  }
  if (!Inside.empty() && Own.Size != 0)
    Asked.require(mk_or(Inside));
  return Place;
}

/// Threads may store one value, and a thread may read what it has stored too.
/// Says whether that applies.
bool RaceQuery::excuseEqualValues() {
  if (A.kind() != Prim::Write || !A.data())
    return false;
  const SharedAccess &First = Pair.first();
  if (B.kind() == Prim::Write && First.Size == Pair.second().Size) {
    expr IsOnePlace = Places[0] == Places[1];
    Asked.require(!(IsOnePlace && Asked.isSame(A.data(), AtA, B.data(), AtB)));
  } else if (B.kind() == Prim::Read && Pair.sharesIteration(Traced, A.Loop) &&
             Pair.Across == NoLoop &&
             none_of(All, [&](const SharedAccess &Other) {
               return First.At < Other.At && Other.At < Pair.second().At &&
                      Other.mayChange(First) &&
                      Other.Source->data() != A.data();
             })) {
    Visit Reader{AtB.Thread, AtA.During};
    expr Stores = Asked.holds(A.Guard, Reader);
    Stores = Stores && Asked.value(addressOf(First), Reader) == Places[0];
    Asked.require(!(Stores && Asked.isSame(A.data(), AtA, A.data(), Reader)));
  } else {
    return false;
  }
  return true;
}

/// If \p When holds, no sync in this stretch orders the two. Of a loop that
/// lies within it, the first iteration is taken.
void RaceQuery::skip(Position Start, Position End, const Iteration *During,
                     const expr &When) {
  for (const Ordering &Each : Syncs.between(Start, End)) {
    const Event &Sync = *Each.Sync;
    const Iteration *Own =
        Asked.firstIteration(Sync.Loop, Asked.around(Sync.Loop, During));
    if (Each.OnlyGathersValues &&
        !(Pair.isSingle() && A.kind() == Prim::Read &&
          Own == Asked.around(Sync.Loop, AtA.During) &&
          usesLoadOf(Sync.data(), Traced.indexOf(A))))
      continue;
    if (Skipped.size() >= Limits.Device.NearbySyncs ||
        !Skipped.insert({Sync.Guard, Each.Groups, Own}).second)
      continue;
    Visit First{AtA.Thread, Own}, Second{AtB.Thread, Own};
    if (Own && Own->Number.is_numeral()) {
      Asked.linkIterations(First);
      Asked.linkIterations(Second);
    }
    expr FirstComes = Asked.holds(Sync.Guard, First),
         SecondComes = Asked.holds(Sync.Guard, Second);
    if (Each.Groups) {
      expr Group = Asked.classOf(*Each.Groups, AtA.Thread);
      Asked.require(
          implies(When, !(FirstComes && SecondComes &&
                          Group == Asked.classOf(*Each.Groups, AtB.Thread))));
    } else {
      // A block barrier waits for each thread to arrive or to exit.
      Asked.require(
          implies(When, !SecondComes &&
                            (!FirstComes || Asked.holds(Sync.Exited, Second))));
    }
  }
}

void RaceQuery::skipSyncsBetween() {
  expr Always = Asked.context().bool_val(true);
  auto SkipBody = [&](const Iteration *During, const expr &When) {
    const SummarisedLoop &L = Traced.Loops[During->Loop];
    skip(startOf(L.FirstEvent), startOf(L.EndEvent), During, When);
  };
  Position EndOfFirst = Pair.second().At, StartOfSecond = EndOfFirst;
  for (const Iteration *Each = AtB.During;
       Each && !Pair.sharesIteration(Traced, Each->Loop); Each = Each->Outer) {
    const SummarisedLoop &L = Traced.Loops[Each->Loop];
    StartOfSecond = startOf(L.FirstEvent);
    EndOfFirst =
        Each->Loop == Pair.Across ? startOf(L.EndEvent) : StartOfSecond;
    if (Each->Loop != Pair.Across)
      SkipBody(Asked.shifted(*Each, -1), Each->Number > 0);
  }
  skip(Pair.first().At, EndOfFirst, AtA.During, Always);
  skip(StartOfSecond, Pair.second().At, AtB.During, Always);
  for (const Iteration *Each = AtA.During;
       Each && !Pair.sharesIteration(Traced, Each->Loop); Each = Each->Outer) {
    const Iteration *Next = Asked.shifted(*Each, 1);
    Asked.linkIterations({AtB.Thread, Each});
    if (Each->Loop != Pair.Across) {
      SkipBody(Next, Always);
      continue;
    }
    expr Later = Asked.around(Pair.Across, AtB.During)->Number;
    Asked.require(Later >= Next->Number);
    const SummarisedLoop &L = Traced.Loops[Pair.Across];
    Asked.require(Asked.holds(L.Head, {AtB.Thread, Next}));
    Asked.require(implies(Later > Next->Number,
                          Asked.holds(L.Continues, {AtB.Thread, Next})));
    SkipBody(Next, Later > Next->Number);
  }
}

/// 1 for an atomic that only adds, -1 for one that only subtracts, else 0.
static int directionOf(const Event &E) {
  const auto *Update = dyn_cast<AtomicRMWInst>(E.At);
  if (!Update || !E.data() || E.data()->Bits < 32 ||
      !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub},
                    Update->getOperation()))
    return 0;
  int Sign = E.data()->Min >= 0 ? 1 : E.data()->Max <= 0 ? -1 : 0;
  return Update->getOperation() == AtomicRMWInst::Add ? Sign : -Sign;
}

/// Whether nothing that starts the count again can come between two tickets.
bool RaceQuery::areHandedOutTogether(const Event &X, const Visit &AtX,
                                     const Event &Y, const Visit &AtY) {
  auto AccessOf = [&](const Event &E) {
    return &*partition_point(
        All, [&](const SharedAccess &Each) { return Each.Source < &E; });
  };
  bool IsStated = X.as<DistinctEvent>() != nullptr;
  if (IsStated ? X.At != Y.At
               : directionOf(X) == 0 || directionOf(X) != directionOf(Y))
    return false;
  Position Start = UINT_MAX, End = 0;
  // The loops that both are in one iteration of.
  SmallVector<const SummarisedLoop *> Common;
  for (const Event *E : {&X, &Y}) {
    Position Own = positionOf(Traced.indexOf(*E));
    Surroundings Near = IsStated ? Surroundings() : Syncs.around(*AccessOf(*E));
    Position From = IsStated ? Own : Near.After ? Near.After->At : 0;
    Position To = IsStated ? Own : Near.Before ? Near.Before->At : UINT_MAX;
    for (int Loop = E->Loop; Loop != NoLoop; Loop = Traced.Loops[Loop].Parent) {
      const SummarisedLoop &L = Traced.Loops[Loop];
      const Iteration *During = Asked.around(Loop, AtX.During);
      if (!During || During->Loop != Loop ||
          During != Asked.around(Loop, AtY.During)) {

        From = std::min(From, startOf(L.FirstEvent));
        To = std::max(To, startOf(L.EndEvent));
      } else {
        Common.push_back(&L);
      }
    }
    Start = std::min(Start, From);
    End = std::max(End, To);
  }
  if (IsStated)
    return none_of(Traced.Events, [&](const Event &E) {
      Position Own = positionOf(Traced.indexOf(E));
      return E.What->ordersBlock() && Start < Own && Own < End;
    });
  const SharedAccess &Counter = *AccessOf(X);
  return none_of(All, [&](const SharedAccess &Other) {
    if (!Other.mayChange(Counter) ||
        directionOf(*Other.Source) == directionOf(X))
      return false;
    // It may also be made in the iteration before or after.
    return (Start <= Other.At && Other.At <= End) ||
           any_of(Common, [&](const SummarisedLoop *L) {
             Position Top = startOf(L->FirstEvent),
                      Bottom = startOf(L->EndEvent);
             if (Other.At < Top || Other.At >= Bottom)
               return false;
             Surroundings Near = Syncs.around(Other);
             return (Start < Top &&
                     (!Near.Before || Near.Before->At >= Bottom)) ||
                    (End >= Bottom && (!Near.After || Near.After->At < Top));
           });
  });
}

/// The slots that one counter hands out to two threads do not overlap.
void RaceQuery::separateTickets() {
  const std::vector<std::pair<TermRef, Visit>> Tickets = Asked.Tickets;
  for (const auto &[X, AtX] : Tickets)
    for (const auto &[Y, AtY] : Tickets) {
      const Event &Own = Traced.Events[Traced.Tickets.lookup(X)],
                  &Other = Traced.Events[Traced.Tickets.lookup(Y)];
      if (!eq(AtX.Thread, AtA.Thread) || !eq(AtY.Thread, AtB.Thread) ||
          X->Bits != Y->Bits || !areHandedOutTogether(Own, AtX, Other, AtY))
        continue;
      expr Both = Asked.holds(Own.Guard, AtX);
      Both = Both && Asked.holds(Other.Guard, AtY);
      expr First = Asked.value(X, AtX), Second = Asked.value(Y, AtY);
      if (Own.as<DistinctEvent>()) {
        Asked.require(implies(Both, First != Second));
        continue;
      }
      Both = Both && Asked.isSame(Own.address(), AtX, Other.address(), AtY);
      auto TakenBy = [&](const Event &Update, const Visit &At) {
        return Asked.value(Update.data(), At) *
               (Update.data()->Min >= 0 ? 1 : -1);
      };
      expr Ahead = (Second - First) * directionOf(Own),
           IsAhead = Ahead >= TakenBy(Own, AtX);
      Asked.require(implies(Both, IsAhead || -Ahead >= TakenBy(Other, AtY)));
    }
}

RaceQuery::RaceQuery(const Trace &Traced, Orderings &Syncs,
                     ArrayRef<SharedAccess> All, const AccessPair &Pair,
                     Solver &Engine, bool IsCoarse)
    : Traced(Traced), Syncs(Syncs), All(All), Pair(Pair),
      A(*Pair.first().Source), B(*Pair.second().Source), Asked(Traced, Engine),
      AtA{Asked.number(0), Asked.anyIteration(A.Loop)}, AtB(AtA) {
  Asked.IsCoarse = IsCoarse;
  Asked.noteAddress(addressOf(Pair.first()));
  Asked.noteAddress(addressOf(Pair.second()));
  AtA.Thread = Asked.anyThread();
  AtB.Thread = Asked.anyThread();
  while (AtB.During && !Pair.sharesIteration(Traced, AtB.During->Loop))
    AtB.During = AtB.During->Outer;
  AtB.During = Asked.anyIteration(B.Loop, AtB.During);
  Asked.require(AtA.Thread != AtB.Thread);
  if (const Partition *Agents = agentsOf(Traced, Pair)) {
    expr Agent = Asked.classOf(*Agents, AtA.Thread);
    Asked.require(Agent != Asked.classOf(*Agents, AtB.Thread));
  }
  const SharedAccess &First = Pair.first(), &Second = Pair.second();
  Places.push_back(placeOf(Pair.First, AtA));
  Places.push_back(placeOf(Pair.Second, AtB));
  if (First.Size != 0 && Second.Size != 0 &&
      First.Objects.empty() == Second.Objects.empty()) {
    expr Distance = Places[0] - Places[1];
    // With no object in sight, the upper bits of an address may be anything.
    if (First.Objects.empty())
      Distance = mod(Distance + Asked.number(First.Size),
                     Asked.number(int64_t{1} << 32)) -
                 Asked.number(First.Size);
    // The solver does far better with equations than with a narrow range.
    constexpr int64_t FewPlaces = 8;
    int64_t Unit = MinAlign(First.Size, Second.Size);
    for (const SharedAccess *Each :
         concat<const SharedAccess *const>(Pair.First, Pair.Second))
      Unit = MinAlign(Unit, Each->Low->divisor());
    z3::expr_vector Ways(Asked.context());
    for (int64_t Each = Unit - First.Size;
         Each < Second.Size && Ways.size() <= FewPlaces; Each += Unit)
      Ways.push_back(Distance == Asked.number(Each));
    Asked.require(
        Ways.size() <= FewPlaces
            ? mk_or(Ways)
            : Asked.within(Distance, 1 - First.Size, Second.Size - 1));
  }
  skipSyncsBetween();

  separateTickets();
}

Satisfiable RaceQuery::solve(SolverBudget &Within) {
  Satisfiable Found = Asked.solve(Within);
  if (Found == Satisfiable::Yes && Pair.isSingle() && excuseEqualValues())
    Found = Asked.solve(Within);
  if (Found != Satisfiable::Yes || Traced.Relations.Facts.empty() ||
      Asked.HasSkippedDetail)
    return Found;
  Asked.assumeLaunchFormula();
  return Asked.solve(Within);
}

AccessPair RaceQuery::members() const {
  AccessPair Single = Pair;
  for (auto [Own, Offset] :
       zip(std::array{&Single.First, &Single.Second}, Offsets)) {
    int64_t Start = Own->front()->Address->Number + Asked.valueOf(Offset);
    *Own = Own->drop_until([&](const SharedAccess *Each) {
                return Each->Address->Number == Start;
              })
               .take_front();
  }
  return Single;
}

std::optional<Collision> RaceQuery::example(SolverBudget &Within) {
  expr Near = Asked.context().bool_val(true);
  if (Pair.Across != NoLoop)
    Near = Asked.around(Pair.Across, AtB.During)->Number ==
           Asked.around(Pair.Across, AtA.During)->Number + 1;
  for (int64_t Least : {1, 0})
    if (Asked.solve(Within, Near && Asked.hasUsualArguments(Least, 1)) ==
        Satisfiable::Yes)
      return Collision{unsigned(Asked.valueOf(AtA.Thread)),
                       unsigned(Asked.valueOf(AtB.Thread)),
                       Asked.solution(AtA.During), Asked.solution(AtB.During)};
  return std::nullopt;
}

} // namespace cohort
