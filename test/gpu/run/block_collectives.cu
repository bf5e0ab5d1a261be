// Every collective over blocks, against the host reference.
#include "../support/script.cuh"

using namespace test;

namespace {

enum class form { handle, mixed, adopted };

template <bool MixViews, class Case, unsigned Items, unsigned... E>
__global__ void __launch_bounds__(1024)
    with_handle(cohort::block<E...> block, script<Case, Items> plan) {
  play<MixViews>(block, plan);
}

template <class Case, unsigned Items, unsigned... E>
__global__ void __launch_bounds__(1024) adopting(script<Case, Items> plan) {
  play(cohort::this_block<E...>{}, plan);
}

template <form Form, class Case, unsigned Items, unsigned... E>
void check_block(dim3 shape, bool is_short = brief()) {
  unsigned blocks = is_short ? 1 : 2;
  std::vector<unsigned> sizes(blocks, shape.x * shape.y * shape.z);
  check_script<Case, Items>(
      sizes, action::count,
      [&](auto plan) {
        if constexpr (Form == form::adopted) {
          adopting<Case, Items, E...><<<blocks, shape>>>(plan);
          return cudaGetLastError();
        } else {
          auto kernel = with_handle<Form == form::mixed, Case, Items, E...>;
          if constexpr (cohort::extents<E...>::is_static)
            return cohort::launch(kernel, cohort::blocks(blocks), plan);
          else
            return cohort::launch(kernel, cohort::blocks(blocks).threads(shape),
                                  plan);
        }
      },
      is_short);
}

/// One case always, and each of the others in an exhaustive build.
template <form Form, class Case, unsigned Items, unsigned... E>
void check_static() {
  using extents = cohort::extents<E...>;
  dim3 shape{extents::x, extents::y, extents::z};
  check_block<Form, Case, Items, E...>(shape);
#ifdef EXHAUSTIVE
  check_block<form::mixed, int_sum, 4, E...>(shape);
  check_block<form::mixed, float_sum, 3, E...>(shape);
  check_block<form::mixed, float_maximum, 2, E...>(shape);
  check_block<form::mixed, ordered_4_bytes,
              extents::static_count <= 512 ? 8 : 3, E...>(shape);
  check_block<form::mixed, ordered_8_bytes, 2, E...>(shape);
  check_block<form::mixed, odd_3_bytes, 2, E...>(shape);
#endif
}

template <form Form, class Case, unsigned Items> void check_dynamic() {
  for (dim3 shape :
       {dim3{1}, dim3{17}, dim3{33}, dim3{48}, dim3{256}, dim3{993}, dim3{1024},
        dim3{7, 9}, dim3{32, 5}, dim3{5, 3, 7}, dim3{4, 4, 64}})
    check_block<Form, Case, Items>(shape);
}

} // namespace

TEST(block_of_one_warp) {
  check_static<form::handle, int_sum, 2, 1>();
  check_static<form::handle, ordered_4_bytes, 3, 17>();
}

TEST(block_with_partial_warp) {
  check_static<form::handle, ordered_4_bytes, 4, 33>();
  check_static<form::adopted, int_sum, 8, 48>();
#ifdef EXHAUSTIVE
  check_static<form::handle, wide_40_bytes, 2, 1000>();
#endif
}

TEST(block_of_whole_warps) {
  check_static<form::handle, ordered_4_bytes, 6, 128>();
  check_static<form::mixed, int_sum, 4, 256>();
  check_static<form::handle, ordered_4_bytes, 16, 256>();
  check_static<form::handle, float_maximum, 2, 1024>();
  check_static<form::adopted, ordered_4_bytes, 2, 1024>();
#ifdef EXHAUSTIVE
  check_static<form::handle, int_sum, 32, 32>();
  check_static<form::handle, int_sum, 5, 64>();
  check_static<form::handle, sum_of<short>, 8, 224>();
  check_static<form::handle, sum_of<double>, 4, 160>();
  check_static<form::handle, int_sum, 12, 384>();
  check_static<form::handle, int_sum, 24, 768>();
#endif
}

/// Scans in one long section and in two, and words that use atomics.
TEST(block_of_many_warps) {
  check_static<form::handle, ordered_4_bytes, 2, 288>();
  check_static<form::handle, ordered_4_bytes, 2, 384>();
  check_static<form::mixed, int_sum, 2, 512>();
  check_static<form::mixed, int_sum, 2, 1024>();
}

TEST(block_in_two_and_three_dimensions) {
  check_static<form::handle, ordered_8_bytes, 2, 16, 12>();
  check_static<form::handle, odd_3_bytes, 2, 5, 3, 7>();
  check_static<form::handle, float_sum, 2, 8, 8, 8>();
}

TEST(block_of_mixed_extents) {
  for (unsigned rows : {1, 3, 8, 16, 40, 80, 85})
    check_block<form::handle, float_sum, 2, 12, cohort::dynamic>({12, rows});
}

TEST(block_of_dynamic_shape) {
  check_dynamic<form::handle, int_sum, 4>();
  check_dynamic<form::mixed, ordered_4_bytes, 3>();
  check_dynamic<form::handle, wide_40_bytes, 2>();
#ifdef EXHAUSTIVE
  check_dynamic<form::mixed, float_sum, 2>();
  check_dynamic<form::mixed, sum_of<double>, 2>();
  check_dynamic<form::mixed, sum_of<short>, 8>();
#endif
}

TEST(block_of_every_size) {
  for (unsigned size = 1; size <= 1024; size += brief() ? 341 : 1) {
    check_block<form::handle, int_sum, 4>(size, true);
    check_block<form::mixed, ordered_4_bytes, 3>(size, true);
  }
}
