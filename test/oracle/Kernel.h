// A random kernel with its launch, as a tree that can be printed and run.
#ifndef COHORT_TEST_ORACLE_KERNEL_H
#define COHORT_TEST_ORACLE_KERNEL_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace oracle {

/// The elements of the input array and of the shared array. Indices are masked.
constexpr int ArraySize = 256;

/// Each function has the variables v0 to v3, p.a and p.b, and a counter for
/// each depth of loop. A helper takes v0 and p by value, and v1 by reference.
constexpr int PlainVariables = 6;
constexpr int MaxLoopDepth = 3;
constexpr int Variables = PlainVariables + MaxLoopDepth;

enum class Op : uint8_t {
  Constant,
  Variable,
  /// n or m.
  Argument,
  /// These take the dimension as their value.
  ThreadIndex,
  BlockSize,
  BlockIndex,
  GridSize,
  /// The linear index of the thread in its block.
  Rank,
  Input,
  Not,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  UnsignedLess,
  LessOrEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Min,
  Max,
  Select,
};

/// All values are ints.
struct Expr {
  Op Kind = Op::Constant;
  int Value = 0;
  std::vector<Expr> Operands;
};

enum class Do : uint8_t {
  /// Variable = Operands[0]
  Assign,
  /// Variable = helper Target (Operands[0], p, Reference)
  Call,
  /// Variable = s[Operands[0]]
  LoadShared,
  /// s[Operands[0]] = Operands[1]
  StoreShared,
  /// Variable = atomicAdd(&s[Operands[0]], 1)
  CountShared,
  Barrier,
  /// Variable = __syncthreads_or(Operands[0])
  BarrierVote,
  /// These take a mask as Operands[0].
  SyncWarp,
  /// Variable = the result for Operands[1], and for the lane Operands[2].
  Ballot,
  Any,
  Shuffle,
  ShuffleXor,
  /// Bodies[0] if Operands[0], else Bodies[1].
  If,
  /// Bodies[Operands[0]] for the cases 0 and 1, else Bodies[2].
  Switch,
  /// Variable starts at Operands[0], and becomes Operands[2] after each round
  /// for as long as Operands[1] holds.
  For,
  DoWhile,
  /// A DoWhile that is written with a label.
  GotoLoop,
  /// Bodies[0], with the label Target at its end.
  Labelled,
  /// These jump if Operands[0] holds, so that every sync in a loop can be
  /// followed by another round and belongs to the loop however one counts.
  Break,
  Continue,
  Goto,
  Return,
};

struct Stmt {
  Do Kind = Do::Assign;
  int Variable = 0;
  /// The helper to call, or the label of this statement or of the one to leave.
  int Target = 0;
  int Reference = 0;
  std::vector<Expr> Operands;
  std::vector<std::vector<Stmt>> Bodies;
  /// Set by print().
  unsigned Line = 0;
};

using Body = std::vector<Stmt>;

/// What the host passes for one kernel argument.
struct Argument {
  std::optional<int> Constant;
  /// Otherwise the host's guards ensure these.
  int MultipleOf = 1;
  std::optional<int> AtLeast;
};

struct Kernel {
  uint64_t Seed = 0;
  std::array<int, 3> Block = {1, 1, 1};
  /// If there is none, the grid is n / the block's width, rounded up.
  std::optional<int> Blocks;
  std::array<Argument, 2> Arguments;
  /// Each may call those before it. The last is the kernel.
  std::vector<Body> Functions;

  int threads() const { return Block[0] * Block[1] * Block[2]; }
};

Kernel generate(uint64_t Seed);

/// One file with all of \p Kernels, a statement on each line. Empties the
/// helpers that nothing calls.
std::string print(std::vector<Kernel> &Kernels);

/// Each differs from \p K by a statement that is left out or unwrapped.
std::vector<Kernel> simplerKernels(const Kernel &K);

} // namespace oracle

#endif
