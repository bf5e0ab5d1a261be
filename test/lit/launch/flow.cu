// Kernels and sizes on their way through functions, pointers and memory.
// RUN: cohort-launches %s | FileCheck %s --match-full-lines --implicit-check-not={{.}}
#include <array>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

template <int N> __global__ void k() {}
using Kernel = void (*)();
void adjust(int *threads);
void remember(Kernel kernel);
void later(std::function<void()> work);

static void wrapper(int threads) { k<1><<<1, threads>>>(); }
// CHECK: flow.cu:[[@LINE-1]]: k<1> 64, k<1> 96, k<1> 512
static void through(Kernel kernel, dim3 block) { kernel<<<1, block>>>(); }
// CHECK: flow.cu:[[@LINE-1]]: k<2> 32, k<3> 16x16, k<4> 8x8
template <class Body> static void twice(Body body) { body(); body(); }
static void timed(const std::function<void(int)> &body) { body(160); }

void calls(bool wide) {
  wrapper(64);
  wrapper(wide ? 512 : 96);
  through(k<2>, 32);
  through(wide ? k<3> : k<4>, wide ? dim3(16, 16) : dim3(8, 8));
  int threads = 32;
  twice([&] { k<5><<<1, threads *= 2>>>(); });
  // CHECK: flow.cu:[[@LINE-1]]: k<5> 64, k<5> 128
  timed([](int n) { k<6><<<1, n>>>(); });
  // CHECK: flow.cu:[[@LINE-1]]: k<6> 160
}

struct Row { Kernel kernel; int threads; };
static const Row table[] = {{k<7>, 32}, {k<8>, 64}, {k<9>, 96}};
static const int sizes[] = {32, 64};
static Kernel kernels[] = {k<10>, k<11>};
static void small() { k<12><<<1, 32>>>(); }
// CHECK: flow.cu:[[@LINE-1]]: k<12> 32
static void large() { k<12><<<1, 1024>>>(); }
// CHECK: flow.cu:[[@LINE-1]]: k<12> 1024

void tables(int i, bool b) {
  table[i].kernel<<<1, table[i].threads>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<7> 32, k<8> 64, k<9> 96
  kernels[b]<<<1, sizes[b]>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<10> 32, k<11> 64
  for (const Row &row : table)
    if (row.threads != 64)
      row.kernel<<<1, 2 * row.threads>>>();
      // CHECK: flow.cu:[[@LINE-1]]: k<7> 64, k<9> 192
  void (*const steps[])() = {small, large};
  steps[i % 2]();
}

struct Plan {
  Plan(int threads) : threads(threads) { cudaMalloc(&buffer, 64); cudaStreamCreate(&stream); }
  void run() const { k<13><<<1, threads, 0, stream>>>(); }
  // CHECK: flow.cu:[[@LINE-1]]: k<13> 192, k<13> 320
  float *buffer;
  cudaStream_t stream;
  int threads;
  std::string name = "a name that is too long to be stored in place";
};
struct Stage { virtual ~Stage() = default; virtual int width() const = 0; void go() { k<14><<<1, width()>>>(); } };
// CHECK: flow.cu:[[@LINE-1]]: k<14> 48
struct Narrow : Stage { int width() const override { return 48; } };
static std::pair<dim3, dim3> shapes(int n) { return {dim3(n / 80), dim3(80, 2)}; }
static std::optional<int> pick(int n) { return n > 0 ? std::optional<int>(224) : std::nullopt; }

void objects(int n) {
  Plan plan(192);
  plan.run();
  auto owned = std::make_unique<Plan>(320);
  owned->run();
  std::unique_ptr<Stage> stage = std::make_unique<Narrow>();
  stage->go();
  auto [grid, block] = shapes(n);
  k<15><<<grid, block>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<15> 80x2
  if (auto threads = pick(n))
    k<16><<<1, *threads>>>();
    // CHECK: flow.cu:[[@LINE-1]]: k<16> 224
}

void containers() {
  std::vector<int> list = {32, 96};
  list.push_back(160);
  for (int threads : list)
    k<17><<<1, threads>>>();
    // CHECK: flow.cu:[[@LINE-1]]: k<17> 32, k<17> 96, k<17> 160
  for (dim3 block : std::array<dim3, 2>{dim3(8, 8), dim3(32, 4)})
    k<18><<<1, block>>>();
    // CHECK: flow.cu:[[@LINE-1]]: k<18> 8x8, k<18> 32x4
}

static int neverSet = 96;
static int sometimesSet = 64;
int exported = 160;
void set(int threads) { sometimesSet = threads; }

void globals() {
  k<19><<<1, neverSet>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<19> 96
  k<20><<<1, sometimesSet>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<20> ?
  k<21><<<1, exported>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<21> 160, k<21> ?
}

void aliases(int *p, int *q, int i) {
  int threads = 64;
  adjust(&threads);
  k<22><<<1, threads>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<22> ?
  threads = 32;
  *p = 1;
  k<23><<<1, threads>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<23> 32
  *p = 64;
  *q = 96;
  k<24><<<1, *p>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<24> ?
  int local[2] = {32, 32};
  local[i] = 64;
  k<25><<<1, local[0]>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<25> ?
  int a = 32, b = 32;
  (i ? a : b) = 64;
  k<26><<<1, dim3(a, b / 32)>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<26> 32x2, k<26> 64
}

static void recurse(int threads) {
  k<27><<<1, threads>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<27> 64, k<27> 128, k<27> 256
  if (threads > 64)
    recurse(threads / 2);
}
static void endless(int n) {
  k<28><<<1, 64>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<28> 64
  if (n > 0)
    endless(n - 1);
}
void recursion(int n) {
  recurse(256);
  endless(n);
}

Kernel lost(int threads) {
  remember(k<29>);
  cudaFuncSetAttribute(k<30>, cudaFuncAttributeMaxDynamicSharedMemorySize, 0);
  k<30><<<1, 32>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<30> 32
  later([=] { k<31><<<1, std::min(threads, 64)>>>(); });
  // CHECK: flow.cu:[[@LINE-1]]: k<31> 1..64?, k<31> 64?
  return k<32>;
}

void tangled(int n) {
  if (n)
    goto inside;
  while (n < 9) {
    ++n;
  inside:
    k<33><<<1, 32>>>();
  }
}

static void unreached(bool never) {
  if (never)
    k<34><<<1, 32>>>();
}
void dead() { unreached(false); }

void noted() {
  static std::map<const void *, bool> seen;
  seen[(const void *)k<35>] = true;
  k<35><<<1, 32>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<35> 32
}

void keyed(int width) {
  const std::map<int, Kernel> byWidth = {{128, k<128>}, {64, k<64>}, {256, k<256>}, {96, k<96>}};
  for (auto &[threads, kernel] : byWidth)
    kernel<<<1, threads>>>();
    // CHECK: flow.cu:[[@LINE-1]]: k<64> 64, k<96> 96, k<128> 128, k<256> 256
  if (auto found = byWidth.find(width); found != byWidth.end())
    found->second<<<1, width>>>();
    // CHECK: flow.cu:[[@LINE-1]]: k<64> 64, k<96> 65..96? cooperative? cluster?, k<128> 97..128? cooperative? cluster?, k<256> 256
  std::unordered_map<int, int> tuned = {{1, 96}, {2, 160}};
  k<36><<<1, tuned.at(2)>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<36> 160
}

void byName(const char *given) {
  k<37><<<1, std::string("wide") == "wide" ? 512 : 64>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<37> 64?, k<37> 512?
  k<38><<<1, std::strcmp(given, "wide") == 0 ? 512 : 64>>>();
  // CHECK: flow.cu:[[@LINE-1]]: k<38> 64, k<38> 512
}

// CHECK: escaped: k<29>, k<32>, k<33>
