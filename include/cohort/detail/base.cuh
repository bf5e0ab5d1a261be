// What every part of the library needs: macros, scopes and small helpers.
#ifndef COHORT_DETAIL_BASE_CUH
#define COHORT_DETAIL_BASE_CUH

#if !defined(__CUDACC__) && !defined(__CUDA__)
#error "cohort needs a CUDA compiler: include it from a .cu file"
#endif
#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "cohort needs C++17: compile with -std=c++17 or later"
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "cohort needs independent thread scheduling: use -arch=sm_75 or later"
#endif

#include "../annotations.h"

#include <cstddef>
#include <cstring>
#include <cuda_runtime.h>
#include <type_traits>

#define COHORT_DEVICE __device__ __forceinline__
#define COHORT_HOST_DEVICE __host__ __device__ __forceinline__

// The host pass sees the declarations of the newest architecture.
#ifdef __CUDA_ARCH__
#define COHORT_ARCH __CUDA_ARCH__
#define COHORT_UNROLL _Pragma("unroll")
#else
#define COHORT_ARCH 900
#define COHORT_UNROLL
#endif

// Before Clang 22, a deduction guide is for the host unless it says otherwise.
#if defined(__clang__) && defined(__CUDA__) && __clang_major__ < 22
#define COHORT_DEDUCTION_GUIDE __host__ __device__
#else
#define COHORT_DEDUCTION_GUIDE
#endif

namespace cohort {

/// Stands for an extent or a size that only run time knows.
inline constexpr unsigned dynamic = 0;

/// The kinds of group, narrowest first.
enum class scope : int { thread, tile, warp, squad, block, cluster, grid };

namespace detail {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned all_lanes = ~0U;
inline constexpr unsigned max_block_size = 1024;

template <class...> inline constexpr bool never = false;

template <class T> using bare = std::remove_cv_t<std::remove_reference_t<T>>;

/// Keeps a parameter out of template argument deduction.
template <class T> using same = typename std::enable_if<true, T>::type;

template <class T> COHORT_HOST_DEVICE constexpr T lesser(T a, same<T> b) {
  return b < a ? b : a;
}

template <class T> COHORT_HOST_DEVICE constexpr T greater(T a, same<T> b) {
  return a < b ? b : a;
}

template <class T> COHORT_HOST_DEVICE constexpr T ceil_div(T a, same<T> b) {
  return (a + b - 1) / b;
}

template <class T> COHORT_HOST_DEVICE constexpr T round_up(T a, same<T> b) {
  return ceil_div(a, b) * b;
}

/// The largest power of two that divides `n`.
COHORT_HOST_DEVICE constexpr unsigned low_bit(unsigned n) {
  return n & (0U - n);
}

COHORT_HOST_DEVICE constexpr bool is_tile_width(unsigned n) {
  return n != 0 && n <= warp_size && n == low_bit(n);
}

/// The least power of two that is at least `n`.
COHORT_HOST_DEVICE constexpr unsigned bit_ceil(unsigned n) {
  return n <= 1 ? 1 : 2 * bit_ceil((n + 1) / 2);
}

/// Room for a T, which need not have a default constructor.
template <class T> union uninitialized {
  T value;
  COHORT_DEVICE uninitialized() {}
};

template <class To, class From> COHORT_DEVICE To bit_cast(const From &from) {
  static_assert(sizeof(To) == sizeof(From));
  uninitialized<To> to;
  memcpy(static_cast<void *>(&to), &from, sizeof(To));
  return to.value;
}

} // namespace detail
} // namespace cohort

#endif // COHORT_DETAIL_BASE_CUH
