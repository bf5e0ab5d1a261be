// Tests cohort-tidy's proofs and witnesses on random kernels, by running every
// thread of each on the CPU. docs/testing.md describes it.
#include "test/oracle/Judge.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

using namespace llvm;
using namespace oracle;

namespace {

cl::OptionCategory Category("cohort-oracle");
cl::opt<std::string> Tool("tool", cl::desc("The path of cohort-tidy"),
                          cl::cat(Category));
cl::opt<unsigned> Count("kernels", cl::desc("How many kernels (300)"),
                        cl::init(300), cl::cat(Category));
cl::opt<uint64_t> FirstSeed("seed", cl::desc("The first kernel's seed (1)"),
                            cl::init(1), cl::cat(Category));
cl::opt<unsigned> Inputs("inputs", cl::desc("Inputs for each proof (12)"),
                         cl::init(12), cl::cat(Category));
cl::opt<unsigned> ToMinimise("minimise",
                             cl::desc("How many failures to minimise (1)"),
                             cl::init(1), cl::cat(Category));
cl::opt<bool> Strict("strict",
                     cl::desc("Fail on a 'may' witness that does not show"),
                     cl::cat(Category));
cl::opt<bool> AssumeProved("assume-proved",
                           cl::desc("Take every site for proved"),
                           cl::cat(Category));
cl::opt<bool> PrintOnly("print", cl::desc("Only print the kernels"),
                        cl::cat(Category));

constexpr unsigned KernelsPerFile = 200;

ExitOnError Check("error: ", 2);

std::vector<Kernel> generateFrom(uint64_t Seed, unsigned Number) {
  std::vector<Kernel> Kernels;
  while (Kernels.size() < Number)
    Kernels.push_back(generate(Seed + Kernels.size()));
  return Kernels;
}

size_t sizeOf(const Kernel &K) {
  std::vector<Kernel> Alone = {K};
  return print(Alone).size();
}

/// Takes the smallest simpler kernel that fails alike, for as long as there is
/// one, and prints the last.
void minimise(Kernel K, const std::string &Kind, const Settings &With) {
  Counts Unused;
  for (bool Shrank = true; Shrank;) {
    Shrank = false;
    std::vector<Kernel> Simpler = simplerKernels(K);
    if (Simpler.empty())
      break;
    for (const Failure &F : Check(judge(Simpler, With, Unused)))
      if (F.Kind == Kind && sizeOf(Simpler[F.Kernel]) < sizeOf(K)) {
        K = Simpler[F.Kernel];
        Shrank = true;
      }
  }
  std::vector<Kernel> Alone = {K};
  outs() << print(Alone);
  for (const Failure &F : Check(judge(Alone, With, Unused)))
    outs() << formatv("// Line {0}: {1}: {2}\n", F.Line, F.Kind, F.Detail);
}

void summarise(const Counts &Totals, size_t Failures) {
  auto IsVerdict = [](StringRef Key) { return !Key.contains(' '); };
  double Sites = 0;
  for (const auto &[Key, Number] : Totals)
    Sites += IsVerdict(Key) ? Number : 0;
  outs() << formatv("{0} kernels, {1:f0} sites\n", Count.getValue(), Sites);
  for (const auto &[Key, Number] : Totals)
    if (IsVerdict(Key))
      outs() << formatv("  {0}: {1} ({2:P1})\n", Key, Number, Number / Sites);
  for (const auto &[Key, Number] : Totals)
    if (!IsVerdict(Key))
      outs() << formatv("  {0}: {1}\n", Key, Number);
  outs() << Failures << " failures\n";
}

} // namespace

int main(int Argc, char **Argv) {
  InitLLVM Handlers(Argc, Argv);
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv);
  if (PrintOnly) {
    std::vector<Kernel> Kernels = generateFrom(FirstSeed, Count);
    outs() << print(Kernels);
    return 0;
  }
  if (Tool.empty())
    Check(createStringError("--tool must give the path of cohort-tidy"));

  Settings With = {Tool, Inputs, AssumeProved, Strict};
  Counts Totals;
  size_t Failures = 0;
  for (unsigned Done = 0; Done < Count; Done += KernelsPerFile) {
    std::vector<Kernel> Kernels =
        generateFrom(FirstSeed + Done, std::min(KernelsPerFile, Count - Done));
    for (const Failure &F : Check(judge(Kernels, With, Totals))) {
      const Kernel &K = Kernels[F.Kernel];
      outs() << formatv("seed {0}: {1}: {2}\n", K.Seed, F.Kind, F.Detail);
      if (Failures++ < ToMinimise)
        minimise(K, F.Kind, With);
      outs().flush();
    }
  }
  summarise(Totals, Failures);
  if (Totals["proved"] == 0 || Totals["refuted"] == 0)
    outs() << "nothing was proved, or nothing refuted\n";
  return Failures != 0 || Totals["proved"] == 0 || Totals["refuted"] == 0;
}
