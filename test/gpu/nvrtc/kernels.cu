// What nvrtc.cu compiles at run time, with no include path but the library's.
#include <cohort/bulk_writer.cuh>
#include <cohort/compact.cuh>
#include <cohort/histogram.cuh>
#include <cohort/look_back.cuh>
#include <cohort/partition.cuh>
#include <cohort/segmented.cuh>
#include <cohort/sort.cuh>
#include <cohort/top_k.cuh>
#include <cohort/wgmma.cuh>

__global__ void compacting(cohort::block<64> block, int *io,
                           cohort::look_back_link<unsigned> *links) {
  int items[] = {io[block.rank()], 1};
  cohort::compact_items(
      block, io, items, [](int item) { return item > 0; }, links);
}

struct chunk {
  int values[256];
};

struct large {
  int values[15 * 1024];
};

struct loader : cohort::role<1> {};
struct adder : cohort::role<2> {};
using crew = cohort::squads<loader, adder>;
using ring = cohort::pipeline<chunk, 2, loader, adder>;

/// Each result has a closed form, which `nvrtc.cu` checks.
extern "C" __global__ void collectives(cohort::block<128> block,
                                       cohort::dynamic_shared<large> memory,
                                       int *out) {
  int rank = block.rank();
  out += rank * 8;
  out[0] = cohort::exclusive_scan(block, rank % 2 == 0);
  out[1] = cohort::all_reduce(block, 0.5f * rank,
                              [](float a, float b) { return a + b; });
  out[2] = cohort::arg_max(cohort::tile<8>{block}, 1.0f * rank, rank).index;
  out[3] = cohort::segmented_reduce(block, 1, rank % 50 == 0);
  int items[] = {1000 - rank, 872 - rank};
  cohort::sort_items(block, items);
  out[4] = items[0];
  cohort::top_k(block, items, 3, [&](unsigned, int, unsigned) { ++out[5]; });
  cohort::run_in_parts<64>(block, [&](cohort::part<64, 2> &part) {
    out[6] = cohort::broadcast(part, cohort::reduce(part, rank));
  });
  memory->values[15 * 1024 - 128 + rank] = rank;
  block.sync();
  out[7] = memory->values[15 * 1024 - 1 - rank];
}

extern "C" __global__ void streaming(crew::block block, const int *in,
                                     int *out) {
  __shared__ ring::storage storage;
  ring pipe{block, storage};
  crew::run(
      block,
      [&](crew::squad<loader> &squad) {
        for (int i = 0; i < 4; ++i) {
          auto stage = pipe.produce(squad);
          stage.copy(stage->values, in + 256 * i);
        }
      },
      [&](crew::squad<adder> &squad) {
        for (int i = 0; i < 4; ++i) {
          auto stage = pipe.consume(squad);
          int items[4];
          cohort::load_items(squad, stage->values, items, 256);
          cohort::reduce(squad, items).if_root([&](int sum) { *out += sum; });
        }
      });
}

extern "C" __global__ void whole_grid(cohort::grid<cohort::block<64>> grid,
                                      int *out) {
  cohort::reduce(grid, 1).if_root([&](int sum) { *out = sum; });
}

extern "C" __global__ void clustered(cohort::cluster<cohort::block<64>> cluster,
                                     int *out) {
  *out = cohort::all_reduce(cluster, 1);
}
