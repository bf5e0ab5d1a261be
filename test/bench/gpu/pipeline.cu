// One warp streams chunks in while four sum them, beside a ring written in PTX.
#include "bench.cuh"

namespace bench {
namespace {

namespace ptx = cohort::ptx;

constexpr unsigned stages = 4;
constexpr std::size_t total_vectors = 1 << 24;

template <unsigned Vectors> struct chunk {
  uint4 values[Vectors];
};

struct loader : cohort::role<1> {};
struct adder : cohort::role<4> {};
using crew = cohort::squads<loader, adder>;
template <unsigned Vectors>
using ring = cohort::pipeline<chunk<Vectors>, stages, loader, adder>;

template <unsigned Vectors>
__device__ unsigned add_share(const chunk<Vectors> &stage, unsigned rank) {
  unsigned sum = 0;
#pragma unroll
  for (unsigned first = 0; first < Vectors; first += adder::threads) {
    uint4 value = stage.values[first + rank];
    sum += value.x + value.y + value.z + value.w;
  }
  return sum;
}

/// It copies the stage as values of `Item`. Unless their type is aligned to 16
/// bytes, each copy tests the address.
template <unsigned Vectors, class Item>
__global__ void
with_cohort(crew::block block,
            cohort::dynamic_shared<typename ring<Vectors>::storage> storage,
            const uint4 *in, unsigned chunks, unsigned *out) {
  ring<Vectors> pipe{block, *storage};
  in += block.id() * chunks * Vectors;
  crew::run(
      block,
      [&](auto &squad) {
        for (unsigned i = 0; i < chunks; ++i) {
          auto stage = pipe.produce(squad);
          stage.copy(reinterpret_cast<Item *>(stage->values),
                     reinterpret_cast<const Item *>(in + i * Vectors),
                     sizeof(chunk<Vectors>) / sizeof(Item));
        }
      },
      [&](auto &squad) {
        unsigned sum = 0;
        for (unsigned i = 0; i < chunks; ++i) {
          auto stage = pipe.consume(squad);
          sum += add_share(*stage, squad.rank());
        }
        out[block.id() * adder::threads + squad.rank()] = sum;
      });
}

template <unsigned Vectors> struct plain_ring {
  chunk<Vectors> slots[stages];
  ptx::mbarrier full[stages];
  ptx::mbarrier empty[stages];
};

/// The ISA asks for the proxy fence before a stage that was read is written
/// again. Much code leaves it out.
template <unsigned Vectors, bool Fenced>
__global__ void by_hand(cohort::dynamic_shared<plain_ring<Vectors>> memory,
                        const uint4 *in, unsigned chunks, unsigned *out) {
  auto wait = [](ptx::mbarrier *barrier, unsigned parity) {
    while (!ptx::mbarrier_try_wait_parity(ptx::acquire, ptx::cta, barrier,
                                          parity)) {
    }
  };
  if (threadIdx.x < stages) {
    ptx::mbarrier_init(memory->full + threadIdx.x, 1);
    ptx::mbarrier_init(memory->empty + threadIdx.x, adder::warps);
  }
  __syncthreads();
  in += std::size_t{blockIdx.x} * chunks * Vectors;
  if (__shfl_sync(~0U, threadIdx.x / 32, 0) == 0) {
    if (ptx::elect_sync(~0U).elected) {
      for (unsigned i = 0; i < chunks; ++i) {
        wait(memory->empty + i % stages, (i / stages & 1) ^ 1);
        if constexpr (Fenced)
          ptx::fence_proxy_async(ptx::shared_cta);
        ptx::mbarrier_arrive_expect_tx(ptx::release, ptx::cta, ptx::shared_cta,
                                       memory->full + i % stages,
                                       sizeof(chunk<Vectors>));
        ptx::cp_async_bulk(ptx::shared_cta, ptx::global,
                           memory->slots + i % stages, in + i * Vectors,
                           sizeof(chunk<Vectors>), memory->full + i % stages);
      }
    }
  } else {
    unsigned sum = 0;
    for (unsigned i = 0; i < chunks; ++i) {
      wait(memory->full + i % stages, i / stages & 1);
      sum += add_share(memory->slots[i % stages], threadIdx.x - 32);
      __syncwarp();
      if (threadIdx.x % 32 == 0)
        ptx::mbarrier_arrive(memory->empty + i % stages);
    }
    out[blockIdx.x * adder::threads + threadIdx.x - 32] = sum;
  }
}

template <unsigned Vectors, class Item = uint4>
void compare(const uint4 *in, unsigned blocks_per_sm) {
  unsigned blocks = blocks_per_sm * device().multiProcessorCount;
  unsigned chunks = total_vectors / Vectors / blocks;
  unsigned sums = blocks * adder::threads;
  buffer<unsigned> ours(sums), theirs(sums);
  auto run = [&](auto kernel, unsigned *out) {
    return [=] {
      return cohort::launch(kernel,
                            cohort::blocks(blocks).threads<crew::threads>(), in,
                            chunks, out);
    };
  };
  std::vector<double> times =
      measure({run(with_cohort<Vectors, Item>, ours.data),
               run(by_hand<Vectors, false>, theirs.data),
               run(by_hand<Vectors, true>, theirs.data)});
  require(ours.read(sums) == theirs.read(sums), "the pipeline");
  std::printf("| %u KiB | %zu | %u | %.0f | %.0f | %.0f | %.2f |\n",
              Vectors / 64, sizeof(Item), blocks_per_sm, times[0] / 1000,
              times[2] / 1000, times[1] / 1000,
              std::min(times[1], times[2]) / times[0]);
}

} // namespace

BENCHMARK(pipeline) {
  buffer<uint4> in(total_vectors);
  randomize(reinterpret_cast<float *>(in.data), 4 * total_vectors);
  print_heading({"Stage", "Bytes in an item", "Blocks on each SM", "Cohort",
                 "By hand", "By hand, no proxy fence", "Ratio"});
  for (unsigned blocks_per_sm : {1, 3}) {
    compare<128>(in.data, blocks_per_sm);
    compare<256>(in.data, blocks_per_sm);
    compare<1024>(in.data, blocks_per_sm);
  }
  compare<128, unsigned>(in.data, 1);
}

} // namespace bench
