#include "test/oracle/Execute.h"
#include "test/oracle/Arithmetic.h"
#include "test/oracle/Block.h"
#include "llvm/Support/FormatVariadic.h"

namespace oracle {
namespace {

struct Input {
  std::array<int, 2> Arguments = {};
  std::array<int, ArraySize> Data = {};
  int Blocks = 1;
};

class Run {
public:
  Run(const Kernel &K, const Input &In, int BlockIndex, std::string Label,
      std::mt19937 &Random, Observations &Seen)
      : K(K), In(In), BlockIndex(BlockIndex), Size(K.threads()), Seen(Seen),
        Shared(Size, std::move(Label), Random, Blamed), Random(Random) {}

  void start() {
    Frame Own = fresh();
    Own.IsKernel = true;
    Threads Active = Shared.All;
    run(K.Functions.back(), Own, Active);
    if (!Stopped)
      Shared.finish(Active);
    for (auto &[Line, Pattern] : Patterns)
      if (BlockIndex == 0)
        ++Seen[Line].Patterns[Pattern];
    for (auto &[Line, Now] : Blamed) {
      Observed &Total = Seen[Line];
      if (Total.Split.empty() && (!IsUndefined || SplitEarly.count(Line)))
        Total.Split = Now.Split;
      Total.Arrivals.merge(Now.Arrivals);
      Total.BadLane |= Now.BadLane;
      Total.Conflict |= Now.Conflict;
    }
  }

private:
  static constexpr int MaxSteps = 1500;

  struct Frame {
    std::array<Lanes, Variables> Values;
    /// By label, the threads that wait at its end, or at its next round.
    std::map<int, Threads> Left;
    std::map<int, Threads> Continued;
    bool IsKernel = false;
  };

  static Frame fresh() {
    Frame F = {};
    for (int I = 0; I < PlainVariables; ++I)
      F.Values[I].fill(I);
    return F;
  }

  template <class Fn> void forEach(const Threads &Active, Fn Body) const {
    for (int Thread = 0; Thread < Size; ++Thread)
      if (Active[Thread])
        Body(Thread);
  }

  int evaluate(const Expr &E, const Frame &F, int Thread) {
    auto Operand = [&](int N) { return evaluate(E.Operands[N], F, Thread); };
    switch (E.Kind) {
    case Op::Constant:
      return E.Value;
    case Op::Variable:
      return F.Values[E.Value][Thread];
    case Op::Argument:
      return In.Arguments[E.Value];
    case Op::ThreadIndex:
      return E.Value == 0   ? Thread % K.Block[0]
             : E.Value == 1 ? Thread / K.Block[0] % K.Block[1]
                            : Thread / (K.Block[0] * K.Block[1]);
    case Op::BlockSize:
      return K.Block[E.Value];
    case Op::BlockIndex:
      return BlockIndex;
    case Op::GridSize:
      return In.Blocks;
    case Op::Rank:
      return Thread;
    case Op::Input:
      return In.Data[Operand(0) & (ArraySize - 1)];
    case Op::Not:
      return !Operand(0);
    case Op::Select:
      return Operand(Operand(0) ? 1 : 2);
    default: {
      int64_t Result = binary(E.Kind, Operand(0), Operand(1));
      Stopped |= Result != static_cast<int>(Result);
      return static_cast<int>(Result);
    }
    }
  }

  Lanes evaluate(const Expr &E, const Frame &F, const Threads &Active) {
    Lanes Result = {};
    forEach(Active, [&](int T) { Result[T] = evaluate(E, F, T); });
    return Result;
  }

  Threads where(const Expr &E, const Frame &F, const Threads &Active) {
    Threads Result;
    forEach(Active, [&](int T) { Result[T] = evaluate(E, F, T) != 0; });
    return Result;
  }

  void assign(const Stmt &S, int Operand, Frame &F, const Threads &Active) {
    forEach(Active, [&](int T) {
      F.Values[S.Variable][T] = evaluate(S.Operands[Operand], F, T);
    });
  }

  /// Values from here on rest on a broken collective. They can still show a
  /// witness, but no longer speak against a proof.
  void becomeUndefined() {
    if (std::exchange(IsUndefined, true))
      return;
    for (const auto &[Line, Now] : Blamed)
      if (!Now.Split.empty())
        SplitEarly.insert(Line);
  }

  void warpCollective(const Stmt &S, Frame &F, const Threads &Active) {
    constexpr int WarpSize = 32;
    Lanes Masks = evaluate(S.Operands[0], F, Active);
    bool IsWhole = Shared.meetInWarps(S.Line, Active, Masks);
    if (S.Kind == Do::SyncWarp)
      return;
    Lanes Values = evaluate(S.Operands[1], F, Active);
    forEach(Active, [&](int T) {
      int First = T - T % WarpSize;
      auto Takes = [&](int Lane) {
        return Active[First + Lane] && (Masks[T] >> Lane & 1);
      };
      int &Result = F.Values[S.Variable][T];
      if (S.Kind == Do::Ballot || S.Kind == Do::Any) {
        unsigned Votes = 0;
        for (int Lane = 0; Lane < WarpSize; ++Lane)
          Votes |= unsigned(Takes(Lane) && Values[First + Lane]) << Lane;
        Result = S.Kind == Do::Any ? Votes != 0 : static_cast<int>(Votes);
        return;
      }
      int Lane = S.Operands[2].Value ^ (S.Kind == Do::Shuffle ? 0 : T - First);
      Result = Takes(Lane) ? Values[First + Lane] : int(Random() % 4);
      if (!Takes(Lane)) {
        Shared.noteBadLane(S.Line);
        IsWhole = false;
      }
    });
    if (!IsWhole)
      becomeUndefined();
  }

  void call(const Stmt &S, Frame &F, const Threads &Active) {
    Frame Callee = fresh();
    Callee.Values[0] = evaluate(S.Operands[0], F, Active);
    Callee.Values[1] = F.Values[S.Reference];
    Callee.Values[4] = F.Values[4];
    Callee.Values[5] = F.Values[5];
    Threads Inside = Active;
    run(K.Functions[S.Target], Callee, Inside);
    forEach(Active, [&](int T) {
      F.Values[S.Reference][T] = Callee.Values[1][T];
      F.Values[S.Variable][T] = Callee.Values[Inside[T] ? 2 : 0][T];
    });
  }

  void loop(const Stmt &S, Frame &F, Threads &Active) {
    Threads Inside = std::exchange(Active, {});
    assign(S, 0, F, Inside);
    for (bool Test = S.Kind == Do::For; Inside.any() && !Stopped; Test = true) {
      Threads Stay = Test ? where(S.Operands[1], F, Inside) : Inside;
      Active |= Inside & ~Stay;
      Inside = Stay;
      Stopped |= ++Steps > MaxSteps;
      run(S.Bodies[0], F, Inside);
      Inside |= std::exchange(F.Continued[S.Target], {});
      assign(S, 2, F, Inside);
    }
    Active |= std::exchange(F.Left[S.Target], {});
  }

  void choose(const Stmt &S, Frame &F, Threads &Active) {
    Lanes Values = evaluate(S.Operands[0], F, Active);
    std::array<Threads, 3> Arms;
    forEach(Active, [&](int T) {
      unsigned Value = Values[T];
      Arms[S.Kind == Do::If ? Value == 0 : std::min(Value, 2U)].set(T);
    });
    for (size_t I = 0; I < S.Bodies.size(); ++I)
      run(S.Bodies[I], F, Arms[I]);
    Active = Arms[0] | Arms[1] | Arms[2];
  }

  void jump(const Stmt &S, Frame &F, Threads &Active) {
    Threads Leaving = where(S.Operands[0], F, Active);
    Active &= ~Leaving;
    if (S.Kind != Do::Return)
      (S.Kind == Do::Continue ? F.Continued : F.Left)[S.Target] |= Leaving;
    else if (F.IsKernel)
      Shared.leaveByReturn(Leaving);
  }

  void accessShared(const Stmt &S, Frame &F, const Threads &Active) {
    forEach(Active, [&](int T) {
      int Index = evaluate(S.Operands[0], F, T);
      uint64_t &Pattern = Patterns[S.Line];
      Pattern = (Pattern * 1000003 + T) * 1009 + (Index & (ArraySize - 1));
      if (S.Kind == Do::StoreShared)
        Shared.store(S.Line, T, Index, evaluate(S.Operands[1], F, T));
      else
        F.Values[S.Variable][T] = S.Kind == Do::LoadShared
                                      ? Shared.load(S.Line, T, Index)
                                      : Shared.increment(S.Line, T, Index);
    });
  }

  void step(const Stmt &S, Frame &F, Threads &Active) {
    switch (S.Kind) {
    case Do::Assign:
      return assign(S, 0, F, Active);
    case Do::Call:
      return call(S, F, Active);
    case Do::LoadShared:
    case Do::StoreShared:
    case Do::CountShared:
      return accessShared(S, F, Active);
    case Do::BarrierVote: {
      int Vote = where(S.Operands[0], F, Active).any();
      forEach(Active, [&](int T) { F.Values[S.Variable][T] = Vote; });
      [[fallthrough]];
    }
    case Do::Barrier:
      return Shared.barrier(S.Line, Active);
    case Do::If:
    case Do::Switch:
      return choose(S, F, Active);
    case Do::For:
    case Do::DoWhile:
    case Do::GotoLoop:
      return loop(S, F, Active);
    case Do::Labelled:
      run(S.Bodies[0], F, Active);
      Active |= std::exchange(F.Left[S.Target], {});
      return;
    case Do::Break:
    case Do::Continue:
    case Do::Goto:
    case Do::Return:
      return jump(S, F, Active);
    default:
      return warpCollective(S, F, Active);
    }
  }

  /// Leaves in \p Active the threads that reach its end.
  void run(const Body &Statements, Frame &F, Threads &Active) {
    for (const Stmt &S : Statements)
      if (Active.any() && !Stopped) {
        ++Steps;
        Seen[S.Line].Reached = true;
        Seen[S.Line].AfterUndefined |= IsUndefined;
        step(S, F, Active);
      }
  }

  const Kernel &K;
  const Input &In;
  int BlockIndex;
  int Size;
  Observations &Seen;
  Observations Blamed;
  Block Shared;
  std::mt19937 &Random;
  int Steps = 0;
  /// An int overflowed, or the run takes too long.
  bool Stopped = false;
  bool IsUndefined = false;
  std::unordered_set<unsigned> SplitEarly;
  std::map<unsigned, uint64_t> Patterns;
};

/// Small values come often, as the kernels' constants are mostly small.
Input drawInput(const Kernel &K, std::mt19937 &Random) {
  auto Draw = [&](int Spread) {
    return static_cast<int>(Random() % (Spread + 2)) - 1;
  };
  auto Spread = [&] { return std::array{3, 8, 70, 300}[Random() % 4]; };
  Input In;
  for (size_t I = 0; I < In.Arguments.size(); ++I) {
    const Argument &A = K.Arguments[I];
    int Value = Draw(Spread());
    if (Random() % 3 == 0)
      Value =
          std::array{16, 32, 50, 64, 96, 128, 256, K.threads()}[Random() % 8] +
          Draw(1);
    else if (Random() % 12 == 0)
      Value = Draw(9000);
    if (A.AtLeast || (I == 0 && !K.Blocks))
      Value = std::max(Value, 0) + A.AtLeast.value_or(1);
    Value += (A.MultipleOf - Value % A.MultipleOf) % A.MultipleOf;
    In.Arguments[I] = A.Constant.value_or(Value);
  }
  int DataSpread = Spread();
  for (int &Element : In.Data)
    Element = Draw(DataSpread);
  In.Blocks =
      K.Blocks.value_or((In.Arguments[0] + K.Block[0] - 1) / K.Block[0]);
  return In;
}

} // namespace

void execute(const Kernel &K, unsigned Number, Observations &Seen) {
  std::mt19937 Random(K.Seed * 1000 + Number);
  Input In = drawInput(K, Random);
  for (int Index = 0; Index < In.Blocks; ++Index) {
    // The first, the last, and one in between.
    if (Index != 0 && Index != In.Blocks - 1 &&
        Index != static_cast<int>(Number % In.Blocks) && In.Blocks > 3)
      continue;
    Run(K, In, Index,
        llvm::formatv("n = {0}, m = {1}, block {2} of {3}", In.Arguments[0],
                      In.Arguments[1], Index, In.Blocks),
        Random, Seen)
        .start();
  }
}

} // namespace oracle
