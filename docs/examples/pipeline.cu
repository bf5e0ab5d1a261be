// Warp specialisation: one warp streams chunks into shared memory while four
// others sum them. From sm_90, each chunk arrives as one bulk copy.
//
//   nvcc -std=c++17 -arch=native -Iinclude docs/examples/pipeline.cu -o
//   pipeline
#include <cohort/cohort.cuh>

#include <cstdio>
#include <cstdlib>

constexpr unsigned chunk_size = 1024;

struct chunk {
  int values[chunk_size];
};

// The block size, the barrier ids and the arrival counts follow from these.
struct loader : cohort::role<1> {};
struct adder : cohort::role<4> {};
using crew = cohort::squads<loader, adder>;
using ring = cohort::pipeline<chunk, 4, loader, adder>;

__global__ void sum_rows(crew::block block, const int *x, int *sums,
                         unsigned chunks) {
  __shared__ ring::storage storage;
  ring pipe{block, storage};
  const int *row = x + block.id() * chunks * chunk_size;

  crew::run(
      block,
      [&](crew::squad<loader> &squad) {
        for (unsigned i = 0; i < chunks; ++i) {
          auto stage = pipe.produce(squad); // Waits for a free stage.
          stage.copy(stage->values, row + i * chunk_size, chunk_size);
        } // The stage's destructor hands it to the adders.
      },
      [&](crew::squad<adder> &squad) {
        int partial = 0;
        for (unsigned i = 0; i < chunks; ++i) {
          auto stage = pipe.consume(squad); // Waits for a full stage.
          for (unsigned j = squad.rank(); j < chunk_size; j += squad.size())
            partial += stage->values[j];
        }
        auto total = cohort::reduce(squad, partial);
        if (total.is_root())
          sums[block.id()] = total.value();
      });
}

static void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "pipeline: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

int main() {
  constexpr unsigned rows = 32;
  constexpr unsigned chunks = 19;
  constexpr unsigned width = chunks * chunk_size;
  int *x, *sums;
  check(cudaMallocManaged(&x, rows * width * sizeof(int)));
  check(cudaMallocManaged(&sums, rows * sizeof(int)));
  for (unsigned i = 0; i < rows * width; ++i)
    x[i] = static_cast<int>(i % 1009);

  check(cohort::launch(sum_rows, cohort::blocks(rows), x, sums, chunks));
  check(cudaDeviceSynchronize());

  unsigned wrong = 0;
  for (unsigned row = 0; row < rows; ++row) {
    int expected = 0;
    for (unsigned i = 0; i < width; ++i)
      expected += x[row * width + i];
    wrong += sums[row] != expected;
  }
  std::printf("pipeline: %u of %u sums wrong\n", wrong, rows);
  return wrong == 0 ? 0 : 1;
}
