// Compaction in one block, and across the blocks of a launch.
#include "../support/test.cuh"

#include <cohort/compact.cuh>

#include <algorithm>

using namespace test;
using cohort::arrangement;

namespace {

struct is_below {
  unsigned percent;
  template <class T> __host__ __device__ bool operator()(T value) const {
    return static_cast<unsigned>(value) % 100 < percent;
  }
};

template <class T> std::vector<T> values_of(unsigned count) {
  std::vector<T> values;
  for (unsigned word : hashes(count))
    values.push_back(static_cast<T>(word));
  return values;
}

/// What is kept, and then zeros.
template <class T>
std::vector<T> compacted(const std::vector<T> &values, is_below keep) {
  std::vector<T> kept(values.size());
  std::copy_if(values.begin(), values.end(), kept.begin(), keep);
  return kept;
}

constexpr unsigned rounds = 3;

/// Several calls with no sync between, each of which appends to the last.
template <arrangement Order, class T, unsigned Count, unsigned... E>
__global__ void __launch_bounds__(1024)
    in_one_block(cohort::block<E...> block, const T *in, T *out, is_below keep,
                 int *checks) {
  unsigned tile = block.size() * Count;
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) {
    T items[Count];
    cohort::load_items<Order>(block, in + round * tile, items, tile);
    stagger(round);
    unsigned tests = 0;
    auto counting = [&](T item) { return ++tests, keep(item); };
    out +=
        round == 1
            ? cohort::compact_items<Order>(block.view(), out, items, counting)
            : cohort::compact_items<Order>(block, out, items, counting);
    CHECK(tests == Count);
  }
}

template <arrangement Order, class T, unsigned Count, unsigned... E>
void check_block(dim3 shape) {
  auto values = values_of<T>(rounds * Count * shape.x * shape.y);
  auto config = [&] {
    if constexpr (sizeof...(E) == 0)
      return cohort::blocks(1).threads(shape);
    else
      return cohort::blocks(1);
  }();
  for (unsigned percent : {0, 30, 100}) {
    device_array<T> in(values), out(values.size());
    RUN(in_one_block<Order, T, Count, E...>, config, in.data(), out.data(),
        is_below{percent}, device_checks{});
    EXPECT(out.read() == compacted(values, {percent}));
  }
}

constexpr unsigned chained_tile = 96 * 8;

template <class Index>
__global__ void chained(cohort::block<96> block, const unsigned *in,
                        unsigned *out, cohort::look_back_link<Index> *links,
                        is_below keep, Index *ends) {
  unsigned items[8];
  cohort::load_items<arrangement::vectors>(
      block, in + block.id() * chained_tile, items, chained_tile);
  stagger(0);
  Index end = cohort::compact_items<arrangement::vectors>(block, out, items,
                                                          keep, links);
  if (block.rank() == block.id() % block.size())
    ends[block.id()] = end;
}

template <class Index> void check_chain(unsigned blocks, is_below keep) {
  auto values = values_of<unsigned>(blocks * chained_tile);
  device_array<unsigned> in(values), out(values.size());
  device_array<cohort::look_back_link<Index>> links(blocks);
  device_array<Index> ends(blocks);
  RUN(chained<Index>, cohort::blocks(blocks), in.data(), out.data(),
      links.data(), keep, ends.data());
  EXPECT(out.read() == compacted(values, keep));

  Index wanted = 0;
  auto tile = values.begin();
  for (Index end : ends.read()) {
    wanted += std::count_if(tile, tile + chained_tile, keep);
    tile += chained_tile;
    EXPECT(end == wanted);
  }
}

} // namespace

TEST(compaction_in_a_block) {
  check_block<arrangement::blocked, unsigned, 3, 17>(17);
  check_block<arrangement::vectors, unsigned, 16, 256>(256);
  check_block<arrangement::vectors, unsigned short, 40, 16, 3>({16, 3});
  check_block<arrangement::striped, unsigned long long, 4, 32>(32);
  for (dim3 shape : {dim3{1}, dim3{33}, dim3{50, 20}})
    check_block<arrangement::striped, unsigned char, 6>(shape);
}

TEST(compaction_across_blocks) {
  for (unsigned blocks : {1, 33, brief() ? 100 : 5000}) {
    check_chain<unsigned>(blocks, {50});
    check_chain<unsigned long long>(blocks, {1});
  }
}
