// What the GPU benchmarks share. Each prints Markdown tables.
#ifndef COHORT_TEST_BENCH_GPU_BENCH_CUH
#define COHORT_TEST_BENCH_GPU_BENCH_CUH

#include <cohort/cohort.cuh>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

namespace bench {

void all_reduce();
void collectives();
void groups();
void rmsnorm();

void check(cudaError_t status);
const cudaDeviceProp &device();

/// The median time of each piece of work, in nanoseconds. They take turns, so
/// that a drift in the clock or the temperature falls on all alike.
std::vector<double>
measure(const std::vector<std::function<cudaError_t()>> &work, int repeats = 9);

/// Room for one word from every thread that the GPU can hold.
void *sink();

inline constexpr int rounds = 4000;

/// Calls `Step` in a loop in which each call needs the result of the last.
template <class Step, class T, unsigned Threads>
__global__ void __launch_bounds__(Threads, 2048 / Threads)
    dependent_loop(cohort::block<Threads> block, T *out, T factor, int count) {
  T seed = static_cast<T>(threadIdx.x);
  T value = seed;
  for (int i = 0; i < count; ++i)
    value = Step::run(block, value) * factor + seed;
  out[blockIdx.x * Threads + threadIdx.x] = value;
}

/// Nanoseconds for each call, with one block on each SM and with every SM full.
struct cost {
  double latency;
  double loaded;
};

template <class T, unsigned Threads, class... Steps> std::vector<cost> costs() {
  auto time = [](unsigned blocks_per_sm) {
    auto config = cohort::blocks(blocks_per_sm * device().multiProcessorCount);
    auto factor = static_cast<T>(std::is_integral_v<T> ? 3 : 1e-4);
    return measure({[=] {
      return cohort::launch(dependent_loop<Steps, T, Threads>, config,
                            static_cast<T *>(sink()), factor, rounds);
    }...});
  };
  std::vector<double> alone = time(1);
  std::vector<double> full =
      time(device().maxThreadsPerMultiProcessor / Threads);
  std::vector<cost> result;
  for (std::size_t i = 0; i < sizeof...(Steps); ++i)
    result.push_back({alone[i] / rounds, full[i] / rounds});
  return result;
}

/// One row: the costs, and how many times faster the first is than the fastest
/// of those from `first_peer` on.
void print_row(const char *name, unsigned threads, const std::vector<cost> &row,
               std::size_t first_peer);

template <class T, std::size_t FirstPeer, class... Steps>
void print_rows(const char *name) {
  print_row(name, 128, costs<T, 128, Steps...>(), FirstPeer);
  print_row(name, 256, costs<T, 256, Steps...>(), FirstPeer);
  print_row(name, 512, costs<T, 512, Steps...>(), FirstPeer);
  print_row(name, 1024, costs<T, 1024, Steps...>(), FirstPeer);
}

void print_heading(const std::vector<const char *> &columns);

} // namespace bench

#endif // COHORT_TEST_BENCH_GPU_BENCH_CUH
