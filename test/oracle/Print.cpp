#include "test/oracle/Kernel.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace oracle {
namespace {

std::string variable(int Index) {
  static const std::array<const char *, Variables> Names = {
      "v0", "v1", "v2", "v3", "p.a", "p.b", "i", "j", "k"};
  return Names[Index];
}

const char *pattern(Op Kind) {
  switch (Kind) {
  case Op::Input:
    return "in[{0} & 255]";
  case Op::Not:
    return "!{0}";
  case Op::Add:
    return "({0} + {1})";
  case Op::Subtract:
    return "({0} - {1})";
  case Op::Multiply:
    return "({0} * {1})";
  case Op::Divide:
    return "({0} / {1})";
  case Op::Remainder:
    return "({0} % {1})";
  case Op::ShiftRight:
    return "({0} >> {1})";
  case Op::BitAnd:
    return "({0} & {1})";
  case Op::BitOr:
    return "({0} | {1})";
  case Op::BitXor:
    return "({0} ^ {1})";
  case Op::Less:
    return "({0} < {1})";
  case Op::UnsignedLess:
    return "((unsigned){0} < (unsigned){1})";
  case Op::LessOrEqual:
    return "({0} <= {1})";
  case Op::Equal:
    return "({0} == {1})";
  case Op::NotEqual:
    return "({0} != {1})";
  case Op::And:
    return "({0} && {1})";
  case Op::Or:
    return "({0} || {1})";
  case Op::Min:
    return "min((int){0}, (int){1})";
  case Op::Max:
    return "max((int){0}, (int){1})";
  default:
    return "({0} ? {1} : {2})";
  }
}

/// Puts \p Parts in place of {0}, {1} and so on. It need not use them all.
std::string fill(llvm::StringRef Pattern, std::vector<std::string> Parts) {
  Parts.resize(4);
  return formatv(false, Pattern.str().c_str(), Parts[0], Parts[1], Parts[2],
                 Parts[3]);
}

std::string text(const Expr &E);

std::vector<std::string> texts(const std::vector<Expr> &All) {
  std::vector<std::string> Result;
  Result.reserve(All.size());
  for (const Expr &E : All)
    Result.push_back(text(E));
  return Result;
}

std::string text(const Expr &E) {
  auto Builtin = [&](const char *Name) {
    return std::string("(int)") + Name + '.' + "xyz"[E.Value];
  };
  switch (E.Kind) {
  case Op::Constant:
    return std::to_string(E.Value);
  case Op::Variable:
    return variable(E.Value);
  case Op::Argument:
    return E.Value == 0 ? "n" : "m";
  case Op::ThreadIndex:
    return Builtin("threadIdx");
  case Op::BlockSize:
    return Builtin("blockDim");
  case Op::BlockIndex:
    return Builtin("blockIdx");
  case Op::GridSize:
    return Builtin("gridDim");
  case Op::Rank:
    return "rank()";
  default:
    return fill(pattern(E.Kind), texts(E.Operands));
  }
}

/// {3} is the variable.
const char *pattern(Do Kind) {
  switch (Kind) {
  case Do::Assign:
    return "{3} = {0};";
  case Do::LoadShared:
    return "{3} = s[{0} & 255];";
  case Do::StoreShared:
    return "s[{0} & 255] = {1};";
  case Do::CountShared:
    return "{3} = atomicAdd(&s[{0} & 255], 1);";
  case Do::Barrier:
    return "__syncthreads();";
  case Do::BarrierVote:
    return "{3} = __syncthreads_or({0}) != 0;";
  case Do::SyncWarp:
    return "__syncwarp({0});";
  case Do::Ballot:
    return "{3} = __ballot_sync({0}, {1});";
  case Do::Any:
    return "{3} = __any_sync({0}, {1}) != 0;";
  case Do::Shuffle:
    return "{3} = __shfl_sync({0}, (int){1}, {2});";
  case Do::ShuffleXor:
    return "{3} = __shfl_xor_sync({0}, (int){1}, {2});";
  case Do::Break:
    return "if ({0}) break;";
  case Do::Continue:
    return "if ({0}) continue;";
  default:
    return nullptr;
  }
}

void markCalls(const Kernel &K, const Body &Statements,
               std::vector<bool> &Called) {
  for (const Stmt &S : Statements) {
    if (S.Kind == Do::Call) {
      Called[S.Target] = true;
      markCalls(K, K.Functions[S.Target], Called);
    }
    for (const Body &Inner : S.Bodies)
      markCalls(K, Inner, Called);
  }
}

class Printer {
public:
  Printer() {
    line("struct Pair { int a, b; };");
    line("__shared__ int s[256];");
    line("__device__ inline int rank() { return threadIdx.x + blockDim.x * "
         "(threadIdx.y + blockDim.y * threadIdx.z); }");
  }

  void kernel(Kernel &K) {
    ++Number;
    line("// Seed " + std::to_string(K.Seed));
    // The checker would judge a helper that nothing calls on its own.
    std::vector<bool> Called(K.Functions.size());
    markCalls(K, K.Functions.back(), Called);
    for (size_t I = 0; I + 1 < K.Functions.size(); ++I) {
      if (!Called[I]) {
        K.Functions[I].clear();
        continue;
      }
      line("__device__ inline int " + helper(I) +
           "(const int *in, int n, int m, int v0, Pair p, int &v1) {");
      line("  int v2 = 2, v3 = 3, i = 0, j = 0, k = 0;");
      Return = "return v0;";
      body(K.Functions[I]);
      line("  return v2;");
      line("}");
    }
    std::string Name = "kernel" + std::to_string(Number);
    line("__global__ void " + Name +
         "(const int *in, int *out, int n, int m) {");
    line("  int v0 = 0, v1 = 1, v2 = 2, v3 = 3, i = 0, j = 0, k = 0;");
    line("  Pair p = {4, 5};");
    Return = "return;";
    body(K.Functions.back());
    line("  out[blockIdx.x * 256 + rank()] = v0 ^ v1 ^ v2 ^ v3 ^ p.a ^ p.b;");
    line("}");
    launch(K, Name);
  }

  std::string Text;

private:
  void line(const std::string &Content) {
    Text += std::string(2 * Depth, ' ') + Content + '\n';
    ++Lines;
  }

  std::string helper(size_t Index) const {
    return formatv("helper{0}_{1}", Number, Index);
  }

  void launch(const Kernel &K, const std::string &Name) {
    line("void run" + std::to_string(Number) +
         "(const int *in, int *out, int n, int m) {");
    for (size_t I = 0; I < K.Arguments.size(); ++I) {
      const Argument &A = K.Arguments[I];
      if (A.Constant)
        line(formatv("  {0} = {1};", "nm"[I], *A.Constant));
      if (A.MultipleOf > 1)
        line(formatv("  if ({0} % {1} != 0) return;", "nm"[I], A.MultipleOf));
      if (A.AtLeast)
        line(formatv("  if ({0} < {1}) return;", "nm"[I], *A.AtLeast));
    }
    std::string Grid =
        K.Blocks ? std::to_string(*K.Blocks)
                 : formatv("(n + {0}) / {1}", K.Block[0] - 1, K.Block[0]).str();
    line(formatv("  {0}<<<{1}, dim3({2}, {3}, {4})>>>(in, out, n, m);", Name,
                 Grid, K.Block[0], K.Block[1], K.Block[2]));
    line("}");
  }

  void body(Body &Statements) {
    ++Depth;
    for (Stmt &S : Statements)
      statement(S);
    --Depth;
  }

  void statement(Stmt &S) {
    S.Line = Lines + 1;
    std::vector<std::string> Parts = texts(S.Operands);
    Parts.resize(3);
    Parts.push_back(variable(S.Variable));
    std::string Label = "label" + std::to_string(S.Target);
    if (const char *Simple = pattern(S.Kind))
      return line(fill(Simple, Parts));
    switch (S.Kind) {
    case Do::Call:
      return line(Parts[3] + " = " + helper(S.Target) + "(in, n, m, " +
                  Parts[0] + ", p, " + variable(S.Reference) + ");");
    case Do::Goto:
      return line("if (" + Parts[0] + ") goto " + Label + ";");
    case Do::Return:
      return line("if (" + Parts[0] + ") " + Return);
    case Do::If:
      line("if (" + Parts[0] + ") {");
      body(S.Bodies[0]);
      if (!S.Bodies[1].empty())
        line("} else {");
      body(S.Bodies[1]);
      return line("}");
    case Do::Switch:
      line("switch ((int)" + Parts[0] + ") {");
      for (size_t I = 0; I < S.Bodies.size(); ++I) {
        line(I == 2 ? "default:" : "case " + std::to_string(I) + ":");
        body(S.Bodies[I]);
        line("  break;");
      }
      return line("}");
    case Do::For:
      line(fill("for ({3} = {0}; {1}; {3} = {2})", Parts) + " {");
      body(S.Bodies[0]);
      return line("}");
    case Do::DoWhile:
      line(fill("{3} = {0}; do", Parts) + " {");
      body(S.Bodies[0]);
      return line("}" + fill(" while ({3} = {2}, {1});", Parts));
    case Do::GotoLoop:
      line(fill("{3} = {0}; ", Parts) + Label + ":;");
      body(S.Bodies[0]);
      return line(fill("{3} = {2}; if ({1}) goto ", Parts) + Label + ";");
    default:
      body(S.Bodies[0]);
      return line(Label + ":;");
    }
  }

  unsigned Lines = 0;
  unsigned Depth = 0;
  unsigned Number = 0;
  std::string Return;
};

} // namespace

std::string print(std::vector<Kernel> &Kernels) {
  Printer Out;
  for (Kernel &K : Kernels)
    Out.kernel(K);
  return Out.Text;
}

} // namespace oracle
