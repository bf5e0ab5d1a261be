// usage: bench-gpu [all_reduce|collectives|groups|rmsnorm]
#include "bench.cuh"

#include <cstring>

void bench::check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "bench-gpu: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

const cudaDeviceProp &bench::device() {
  static const cudaDeviceProp properties = [] {
    cudaDeviceProp read;
    check(cudaGetDeviceProperties(&read, 0));
    return read;
  }();
  return properties;
}

void *bench::sink() {
  static void *memory = nullptr;
  if (memory == nullptr)
    check(cudaMalloc(&memory, sizeof(double) * device().multiProcessorCount *
                                  device().maxThreadsPerMultiProcessor));
  return memory;
}

std::vector<double>
bench::measure(const std::vector<std::function<cudaError_t()>> &work,
               int repeats) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<std::vector<float>> samples(work.size());
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (std::size_t i = 0; i < work.size(); ++i) {
      // The first run warms up, and hides the time to launch the second.
      check(work[i]());
      check(cudaEventRecord(start));
      check(work[i]());
      check(cudaEventRecord(stop));
      check(cudaEventSynchronize(stop));
      check(cudaEventElapsedTime(&samples[i].emplace_back(), start, stop));
    }
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));

  std::vector<double> medians;
  for (std::vector<float> &milliseconds : samples) {
    std::sort(milliseconds.begin(), milliseconds.end());
    medians.push_back(milliseconds[milliseconds.size() / 2] * 1e6);
  }
  return medians;
}

void bench::print_heading(const std::vector<const char *> &columns) {
  std::printf("\n|");
  for (const char *column : columns)
    std::printf(" %s |", column);
  std::printf("\n|");
  for (std::size_t i = 0; i < columns.size(); ++i)
    std::printf("---|");
  std::printf("\n");
}

void bench::print_row(const char *name, unsigned threads,
                      const std::vector<cost> &row, std::size_t first_peer) {
  std::printf("| %s | %u |", name, threads);
  cost best = row[first_peer];
  for (std::size_t i = 0; i < row.size(); ++i) {
    std::printf(" %.0f / %.0f |", row[i].latency, row[i].loaded);
    if (i > first_peer)
      best = {std::min(best.latency, row[i].latency),
              std::min(best.loaded, row[i].loaded)};
  }
  std::printf(" %.2f / %.2f |\n", best.latency / row[0].latency,
              best.loaded / row[0].loaded);
}

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*run)();
  } benchmarks[] = {{"all_reduce", bench::all_reduce},
                    {"collectives", bench::collectives},
                    {"groups", bench::groups},
                    {"rmsnorm", bench::rmsnorm}};
  std::printf("%s, nvcc %d.%d\n", bench::device().name, __CUDACC_VER_MAJOR__,
              __CUDACC_VER_MINOR__);
  bool found = false;
  for (const auto &benchmark : benchmarks) {
    if (argc < 2 || std::strcmp(argv[1], benchmark.name) == 0) {
      benchmark.run();
      found = true;
    }
  }
  if (!found)
    std::fprintf(stderr, "bench-gpu: no benchmark is named %s\n", argv[1]);
  return found ? 0 : 2;
}
