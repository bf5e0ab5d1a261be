// Several items or variables for each member: reductions, scans, loads, stores.
#include "../support/groups.cuh"

using namespace test;
using cohort::arrangement;

namespace {

struct scans {
  template <class Case, class Group>
  __device__ static void run(Group &group, unsigned seed, int *checks) {
    using T = typename Case::type;
    typename Case::op op;
    auto rank = static_cast<unsigned>(group.rank());
    auto size = static_cast<unsigned>(group.size());
    // The value at `seed` comes before all the others.
    unsigned own = seed + 1 + 3 * rank;
    const T in[] = {value_at<Case>(own), value_at<Case>(own + 1),
                    value_at<Case>(own + 2)};
    CHECK(same_value(cohort::all_reduce(group, in, op),
                     total_of<Case>(seed + 1, seed + 3 * size)));

    T out[] = {in[0], in[1], in[2]};
    cohort::inclusive_scan(group, out, out, op);
    for (unsigned i = 0; i < 3; ++i)
      CHECK(same_value(out[i], total_of<Case>(seed + 1, own + i)));

    cohort::running_prefix prefix{value_at<Case>(seed)};
    cohort::exclusive_scan(group, in, out, prefix, op);
    for (unsigned i = 0; i < 3; ++i)
      CHECK(same_value(out[i], total_of<Case>(seed, own + i - 1)));

    own = seed + 1 + 3 * size + rank;
    CHECK(same_value(
        cohort::inclusive_scan(group, value_at<Case>(own), prefix, op),
        total_of<Case>(seed, own)));
    CHECK(same_value(prefix.value, total_of<Case>(seed, seed + 4 * size)));
  }
};

/// The forms that `scans` leaves out.
__global__ void other_forms(cohort::block<96> block, int *checks) {
  int rank = static_cast<int>(block.rank());
  cohort::running_prefix<int> kept;
  CHECK(cohort::exclusive_scan(block, rank % 3 == 0, kept) == (rank + 2) / 3 &&
        kept.value == 32);
  int items[] = {1, 2};
  CHECK(cohort::broadcast(block, cohort::reduce(block, items)) == 288);
  int out[2];
  cohort::exclusive_scan(block, items, out);
  CHECK(out[0] == 3 * rank && out[1] == 1 + 3 * rank);
  cohort::exclusive_scan(block, items, out, 5);
  CHECK(out[0] == 5 + 3 * rank && out[1] == 6 + 3 * rank);
  cohort::inclusive_scan(block, items, items, kept);
  CHECK(items[0] == 33 + 3 * rank && items[1] == 35 + 3 * rank &&
        kept.value == 320);
}

/// More columns than warps, all of which rake.
__global__ void raked_columns(cohort::block<128> block, int *checks) {
  for (unsigned seed = 0; seed < 4000; seed += 1000) {
    stagger(seed);
    float a = value_at<float_sum>(seed + block.rank());
    float b = 2 * a;
    double c = 3 * a;
    long long d = 1;
    auto e = value_at<ordered_4_bytes>(seed + block.rank());
    cohort::all_reduce_each(block, a, b, c, d,
                            cohort::reduced_by{e, ordered_4_bytes::op{}});
    CHECK(a == total_of<float_sum>(seed, seed + 127) && b == 2 * a &&
          c == 3 * a && d == 128);
    CHECK(same_value(e, total_of<ordered_4_bytes>(seed, seed + 127)));

    b = 0.5f;
    e = value_at<ordered_4_bytes>(seed + block.rank());
    cohort::all_reduce_each(block, cohort::reduced_by{e, ordered_4_bytes::op{}},
                            b);
    CHECK(b == 64 &&
          same_value(e, total_of<ordered_4_bytes>(seed, seed + 127)));
  }
}

template <class Group> __global__ void in_wide(Group group, int *checks) {
  scans::run<ordered_4_bytes>(group, 7, checks);
}

/// Few values, so that there are ties. Among them are NaN and both zeros.
__device__ float contender(unsigned seed, unsigned rank) {
  unsigned bits = hash(seed + rank) % 64;
  return bits < 8    ? NAN
         : bits < 10 ? -0.0f
                     : (seed % 2 == 0 ? 1.0f : -1.0f) * (bits - 10);
}

struct several {
  template <class Case, class Group>
  __device__ static void run(Group &group, unsigned seed, int *checks) {
    unsigned rank = group.rank();
    unsigned last = seed + group.size() - 1;
    auto first = value_at<Case>(seed + rank);
    float peak = value_at<float_maximum>(seed + rank);
    long long wide = value_at<sum_of<long long>>(seed + rank);
    cohort::all_reduce_each(group,
                            cohort::reduced_by{first, typename Case::op{}},
                            cohort::reduced_by{peak, cohort::maximum{}}, wide);
    CHECK(same_value(first, total_of<Case>(seed, last)));
    CHECK(same_value(peak, total_of<float_maximum>(seed, last)));
    CHECK(wide == total_of<sum_of<long long>>(seed, last));

    // The indices fall as the ranks rise, so a tie goes to the higher rank.
    unsigned greatest = 0;
    unsigned least = 0;
#pragma unroll 1
    for (unsigned other = 1; other < group.size(); ++other) {
      if (isnan(contender(seed, greatest)) ||
          contender(seed, other) >= contender(seed, greatest))
        greatest = other;
      if (hash(seed + other) % 9 <= hash(seed + least) % 9)
        least = other;
    }
    auto best = cohort::arg_max(group, contender(seed, rank), 5000 - rank);
    CHECK(best.index == 5000 - greatest &&
          same_value(best.value, contender(seed, greatest)));
    auto worst = cohort::arg_min(
        group, static_cast<int>(hash(seed + rank) % 9) - 4, 5000 - rank);
    CHECK(worst.index == 5000 - least &&
          worst.value == static_cast<int>(hash(seed + least) % 9) - 4);
  }
};

template <arrangement Order, class T, unsigned Count>
__global__ void moving(cohort::block<48> block, const T *in, T *out,
                       unsigned count, int *checks) {
  constexpr unsigned run = Order == arrangement::blocked   ? Count
                           : Order == arrangement::striped ? 1
                                                           : 16 / sizeof(T);
  T items[Count];
  cohort::load_items<Order>(block, in, items, count, T(101));
  for (unsigned i = 0; i < Count; ++i) {
    unsigned at = i / run * run * 48 + block.rank() * run + i % run;
    CHECK(cohort::item_position<Order>(block, items, i) == at);
    CHECK(items[i] == (at < count ? in[at] : T(101)));
  }
  cohort::store_items<Order>(block, out, items, count);
}

/// Every count that matters, from addresses that are aligned and that are not.
template <arrangement Order, class T, unsigned Count> void check_moving() {
  constexpr unsigned all = 48 * Count;
  for (unsigned offset : {0, 1})
    for (unsigned count : {0U, 1U, 16U, all - 1, all, all + 16}) {
      std::vector<T> values;
      for (unsigned i = 0; i < offset + count; ++i)
        values.push_back(static_cast<T>(1 + hash(i) % 100));
      device_array<T> in(values), out(all + 32);
      RUN(moving<Order, T, Count>, cohort::blocks(1), in.data() + offset,
          out.data() + offset, count, device_checks{});
      values.resize(offset + std::min(count, all));
      values.resize(all + 32);
      std::fill_n(values.begin(), offset, T(0));
      EXPECT(out.read() == values);
    }
}

} // namespace

TEST(items_in_scans_and_reductions) {
  check_all_groups<scans>();
  RUN(in_block<scans, int_sum, 128>, cohort::blocks(2), device_checks{});
  RUN(in_block<scans, ordered_4_bytes, 512>, cohort::blocks(2),
      device_checks{});
  RUN(other_forms, cohort::blocks(1), device_checks{});
}

TEST(items_across_blocks) {
  RUN(in_wide<cohort::grid<cohort::block<40>>>,
      cohort::blocks(brief() ? 3 : 70).cooperative(), device_checks{});
  if (built_for() >= 90)
    RUN(in_wide<cohort::cluster<cohort::block<40>, 3>>, cohort::blocks(6),
        device_checks{});
}

TEST(items_of_several_types_and_arg_max) {
  check_all_groups<several>();
  RUN(raked_columns, cohort::blocks(2), device_checks{});
}

TEST(items_loaded_and_stored) {
  check_moving<arrangement::blocked, int, 8>();
  check_moving<arrangement::blocked, short, 6>();
  check_moving<arrangement::striped, float, 3>();
  check_moving<arrangement::vectors, double, 4>();
  check_moving<arrangement::vectors, unsigned char, 32>();
}
