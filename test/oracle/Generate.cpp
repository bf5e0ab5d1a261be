#include "test/oracle/Kernel.h"
#include <random>

namespace oracle {
namespace {

/// Which threads a value is likely to be the same for. Proofs are only put to
/// the test by conditions that are uniform, or nearly so.
enum class Level : uint8_t { Block, Warp, Thread };

Expr leaf(Op Kind, int Value = 0) { return {Kind, Value, {}}; }
Expr number(int Value) { return leaf(Op::Constant, Value); }

/// Operands go in braces, which fixes the order in which they are drawn.
Expr apply(Op Kind, std::vector<Expr> Operands) {
  return {Kind, 0, std::move(Operands)};
}

Stmt statement(Do Kind, int Variable, std::vector<Expr> Operands) {
  Stmt S;
  S.Kind = Kind;
  S.Variable = Variable;
  S.Operands = std::move(Operands);
  return S;
}

class Generator {
public:
  explicit Generator(uint64_t Seed) : Random(Seed) { K.Seed = Seed; }

  Kernel run() {
    K.Block = pick<std::array<int, 3>>({{32, 1, 1},
                                        {64, 1, 1},
                                        {64, 1, 1},
                                        {96, 1, 1},
                                        {128, 1, 1},
                                        {256, 1, 1},
                                        {48, 1, 1},
                                        {100, 1, 1},
                                        {32, 4, 1},
                                        {16, 8, 1},
                                        {8, 8, 1},
                                        {24, 4, 1},
                                        {8, 4, 3},
                                        {4, 4, 4},
                                        {32, 1, 2}});
    if (chance(70))
      K.Blocks = pick({1, 2, 3});
    for (Argument &A : K.Arguments) {
      if (chance(20))
        A.Constant = pick({1, 3, 32, 64, 100, 128, 256});
      else if (chance(25))
        A.MultipleOf = pick({2, 32, 64, K.Block[0], K.threads()});
      if (!A.Constant && chance(15))
        A.AtLeast = pick({1, 32, 128});
    }
    Wildness = pick({0, 5, 10, 20, 35});
    for (int Left = pick({0, 0, 1, 1, 2}); Left >= 0; --Left) {
      Fuel = Left == 0 ? 6 + below(12) : 2 + below(5);
      Body Function;
      while (Fuel > 0)
        addStatement(Function, {});
      if (Left == 0 || chance(40))
        Function.push_back(statement(Do::Barrier, 0, {}));
      K.Functions.push_back(std::move(Function));
    }
    return K;
  }

private:
  struct Place {
    int Depth = 0;
    int Loops = 0;
    /// The labels of the statements that a jump can leave; 0 for none.
    int Break = 0;
    int Continue = 0;
    int Goto = 0;
  };

  int below(int N) { return static_cast<int>(Random() % N); }
  bool chance(int Percent) { return below(100) < Percent; }
  template <class T> T pick(std::initializer_list<T> Options) {
    return Options.begin()[below(Options.size())];
  }

  Level level(Level Wanted = Level::Block) {
    return chance(Wildness) ? pick({Level::Warp, Level::Thread, Level::Thread})
                            : Wanted;
  }

  Expr constant() {
    return number(chance(60) ? below(5)
                             : pick({-1, 7, 16, 31, 32, 33, 50, 64, 96, 128,
                                     K.Block[0], K.threads() - 1}));
  }

  Expr globalIndex() {
    return apply(Op::Add, {apply(Op::Multiply,
                                 {leaf(Op::BlockIndex), leaf(Op::BlockSize)}),
                           leaf(Op::ThreadIndex)});
  }

  Expr index() {
    return chance(25)   ? globalIndex()
           : chance(30) ? leaf(Op::Rank)
                        : leaf(Op::ThreadIndex, pick({0, 0, 0, 1, 2}));
  }

  /// The same for the whole block, or only for some shapes and inputs.
  Expr disguised() {
    int Width = pick({K.Block[0], K.threads(), K.threads(), 64, 128});
    switch (below(5)) {
    case 0:
      return apply(Op::Subtract, {globalIndex(), index()});
    case 1:
      return apply(Op::Divide, {index(), number(Width)});
    case 2:
      return apply(Op::Less, {index(), number(Width - below(2))});
    case 3:
      return apply(Op::Less, {index(), leaf(Op::Argument, below(2))});
    default: {
      Expr Index = index();
      return apply(Op::Subtract,
                   {Index, apply(Op::Remainder, {Index, number(Width)})});
    }
    }
  }

  Expr atom(Level L, const Place &At) {
    if (L == Level::Thread && chance(70))
      return index();
    if (L == Level::Warp && chance(70))
      return chance(50) ? apply(Op::Divide, {index(), number(32)})
                        : apply(Op::BitAnd, {index(), number(~31)});
    int Roll = below(100);
    if (Roll < 25)
      return leaf(Op::Variable, below(PlainVariables));
    if (Roll < 45 && At.Loops > 0)
      return leaf(Op::Variable, PlainVariables + below(At.Loops));
    if (Roll < 60)
      return leaf(Op::Argument, below(2));
    if (Roll < 72)
      return leaf(pick({Op::BlockIndex, Op::BlockSize, Op::GridSize}));
    return Roll < 82 ? disguised() : constant();
  }

  Expr value(Level L, const Place &At, int Depth = 2) {
    if (Depth == 0 || chance(40))
      return atom(L, At);
    Expr First = value(L, At, Depth - 1);
    switch (below(8)) {
    case 0:
      return apply(Op::Input, {First});
    case 1:
      return apply(pick({Op::Multiply, Op::ShiftRight}),
                   {First, number(1 + below(5))});
    case 2:
      return apply(pick({Op::Divide, Op::Remainder}),
                   {First, number(pick({2, 3, 4, 16, 32, 64}))});
    case 3:
      return apply(Op::Select,
                   {condition(level(), At, 0), First, atom(level(), At)});
    case 4:
      return apply(pick({Op::BitAnd, Op::BitAnd, Op::BitOr, Op::BitXor}),
                   {First, constant()});
    default:
      return apply(pick({Op::Add, Op::Add, Op::Subtract, Op::Min, Op::Max}),
                   {First, value(level(), At, Depth - 1)});
    }
  }

  Expr condition(Level L, const Place &At, int Depth = 1) {
    if (Depth > 0 && chance(20))
      return apply(pick({Op::And, Op::Or}),
                   {condition(L, At, 0), condition(level(), At, 0)});
    if (Depth > 0 && chance(8))
      return apply(Op::Not, {condition(L, At, 0)});
    Op Comparison = pick({Op::Less, Op::Less, Op::Less, Op::UnsignedLess,
                          Op::LessOrEqual, Op::Equal, Op::NotEqual});
    Expr First = value(L, At, 1);
    Expr Second = chance(60) ? constant() : atom(Level::Block, At);
    if (chance(25))
      std::swap(First, Second);
    return apply(Comparison, {First, Second});
  }

  Body body(Place At) {
    ++At.Depth;
    Body Statements;
    for (int Left = 1 + below(3); Left > 0; --Left)
      addStatement(Statements, At);
    return Statements;
  }

  Stmt loop(Place At) {
    int Counter = PlainVariables + At.Loops;
    Expr I = leaf(Op::Variable, Counter);
    Expr Start = chance(60) ? number(0) : atom(level(), At);
    Expr Test = apply(Op::Less, {I, chance(50) ? number(1 + below(4))
                                               : value(level(), At, 1)});
    Expr Next = apply(Op::Add, {I, chance(50)   ? number(pick({1, 1, 2, 32}))
                                   : chance(50) ? leaf(Op::BlockSize)
                                                : number(K.threads())});
    if (chance(15)) {
      Start = chance(50) ? leaf(Op::BlockSize) : value(level(), At, 1);
      Test = apply(Op::Less, {number(0), I});
      Next = apply(Op::Divide, {I, number(2)});
    }
    Stmt S = statement(pick({Do::For, Do::For, Do::DoWhile, Do::GotoLoop}),
                       Counter, {Start, Test, Next});
    S.Target = ++Labels;
    if (S.Kind != Do::GotoLoop)
      At.Break = At.Continue = S.Target;
    ++At.Loops;
    S.Bodies = {body(At)};
    return S;
  }

  Stmt compound(Place At) {
    int Roll = below(100);
    if (Roll < 38 && At.Loops < MaxLoopDepth)
      return loop(At);
    Stmt S;
    if (Roll >= 92) {
      S = statement(Do::Switch, 0, {value(level(), At, 1)});
      At.Break = 0;
      S.Bodies = {body(At), body(At), body(At)};
    } else if (Roll >= 82) {
      S.Kind = Do::Labelled;
      At.Goto = S.Target = ++Labels;
      S.Bodies = {body(At)};
    } else {
      S = statement(Do::If, 0, {condition(level(), At)});
      S.Bodies = {body(At), chance(35) ? body(At) : Body()};
    }
    return S;
  }

  Stmt jump(const Place &At) {
    Stmt S = statement(Do::Return, 0, {condition(level(), At)});
    for (auto [Kind, Label] :
         {std::pair(Do::Goto, At.Goto), std::pair(Do::Break, At.Break),
          std::pair(Do::Continue, At.Continue)})
      if (Label != 0 && chance(55)) {
        S.Kind = Kind;
        S.Target = Label;
        break;
      }
    return S;
  }

  Stmt warpCollective(const Expr &Mask, const Place &At) {
    Do Kind =
        pick({Do::SyncWarp, Do::Ballot, Do::Any, Do::Shuffle, Do::ShuffleXor});
    int Variable = below(PlainVariables);
    return statement(Kind, Variable,
                     {Mask, value(level(Level::Thread), At, 1),
                      number(pick({0, 0, 1, 16}))});
  }

  /// A collective with a full mask, or with one that is meant to fit its guard.
  void addWarpCollective(Body &Out, const Place &At) {
    if (chance(60))
      return Out.push_back(warpCollective(number(-1), At));
    Expr Guard = condition(Level::Thread, At);
    Expr Mask = leaf(Op::Variable, 3);
    if (chance(50)) {
      Out.push_back(statement(Do::Ballot, 3, {number(-1), Guard, number(0)}));
    } else {
      int Lanes = pick({1, 8, 16});
      Mask = number((1 << Lanes) - 1);
      Guard = apply(Op::Less, {apply(Op::Remainder, {index(), number(32)}),
                               number(Lanes + pick({0, 0, 0, 1, -1}))});
    }
    Out.push_back(statement(Do::If, 0, {Guard}));
    Out.back().Bodies = {{warpCollective(Mask, At)}, {}};
  }

  /// A store, mostly a barrier, and a load: at one element or at one each.
  void addExchange(Body &Out, const Place &At) {
    bool IsFlag = chance(50);
    Expr Slot = IsFlag ? number(below(2)) : leaf(Op::Rank);
    Stmt Store = statement(Do::StoreShared, 0,
                           {Slot, value(level(Level::Thread), At, 1)});
    if (IsFlag) {
      Out.push_back(statement(
          Do::If, 0, {apply(Op::Equal, {leaf(Op::Rank), number(below(2))})}));
      Out.back().Bodies = {{Store}, {}};
    } else {
      Out.push_back(Store);
    }
    if (chance(80))
      Out.push_back(statement(Do::Barrier, 0, {}));
    int Variable = below(PlainVariables);
    Out.push_back(statement(chance(90) ? Do::LoadShared : Do::CountShared,
                            Variable,
                            {chance(60) ? Slot : value(level(), At, 1)}));
    if (chance(50))
      Out.push_back(statement(Do::Barrier, 0, {}));
  }

  void addStatement(Body &Out, const Place &At) {
    int Roll = below(100);
    int Variable = below(PlainVariables);
    if (--Fuel > 0 && At.Depth < 4 && Roll < (At.Depth == 0 ? 45 : 36)) {
      Out.push_back(compound(At));
    } else if (Roll < 54) {
      Out.push_back(statement(Do::Assign, Variable, {value(level(), At)}));
    } else if (Roll < 67 && (At.Depth > 0 || chance(40))) {
      Out.push_back(jump(At));
    } else if (Roll < 75 && !K.Functions.empty()) {
      Out.push_back(statement(Do::Call, Variable, {value(level(), At)}));
      Out.back().Target = below(K.Functions.size());
      Out.back().Reference = below(PlainVariables);
    } else if (Roll < 80) {
      addExchange(Out, At);
    } else if (Roll < 86) {
      addWarpCollective(Out, At);
    } else if (Roll < 89) {
      Out.push_back(
          statement(Do::BarrierVote, Variable, {condition(Level::Thread, At)}));
    } else {
      Out.push_back(statement(Do::Barrier, 0, {}));
    }
  }

  std::mt19937_64 Random;
  Kernel K;
  /// How often, in percent, a value that should be uniform is not.
  int Wildness = 0;
  int Fuel = 0;
  int Labels = 0;
};

void addSimpler(Kernel &K, Body &Statements, std::vector<Kernel> &Out) {
  for (size_t I = 0; I < Statements.size(); ++I) {
    Body Whole = Statements;
    std::vector<Body> Replacements = {{}};
    if (Whole[I].Kind == Do::If || Whole[I].Kind == Do::Switch)
      Replacements.insert(Replacements.end(), Whole[I].Bodies.begin(),
                          Whole[I].Bodies.end());
    for (const Body &Replacement : Replacements) {
      Statements.insert(Statements.erase(Statements.begin() + I),
                        Replacement.begin(), Replacement.end());
      Out.push_back(K);
      Statements = Whole;
    }
    for (Body &Inner : Statements[I].Bodies)
      addSimpler(K, Inner, Out);
  }
}

} // namespace

Kernel generate(uint64_t Seed) { return Generator(Seed).run(); }

std::vector<Kernel> simplerKernels(const Kernel &K) {
  Kernel Draft = K;
  std::vector<Kernel> Result;
  for (Body &Function : Draft.Functions)
    addSimpler(Draft, Function, Result);
  return Result;
}

} // namespace oracle
