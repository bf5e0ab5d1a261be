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
#include "meta.cuh"

#ifndef __CUDACC_RTC__
#include <cstddef>
#include <cstring>
#include <cuda_runtime.h>
#endif

#define COHORT_DEVICE __device__ __forceinline__
#define COHORT_HOST_DEVICE __host__ __device__ __forceinline__

// The host pass sees the declarations of the newest architecture.
#ifdef __CUDA_ARCH__
#define COHORT_ARCH __CUDA_ARCH__
#define COHORT_UNROLL _Pragma("unroll")
#define COHORT_NO_UNROLL _Pragma("unroll 1")
#else
#define COHORT_ARCH 900
#define COHORT_UNROLL
#define COHORT_NO_UNROLL
#endif

#ifdef __CUDA_ARCH__
#define COHORT_LIKELY(...) __builtin_expect((__VA_ARGS__), 1)
#else
#define COHORT_LIKELY(...) (__VA_ARGS__)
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

template <class T, class... Choices>
inline constexpr bool is_one_of = (meta::is_same_v<T, Choices> || ...);

template <class T> using bare = meta::remove_cv_t<meta::remove_reference_t<T>>;

/// A stand-in for a T inside `decltype`.
template <class T> __host__ __device__ T &&declared();

/// Keeps a parameter out of template argument deduction.
template <class T> using same = typename meta::enable_if<true, T>::type;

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

/// Bits 0 to `count` - 1, where `count` is from 1 to 32.
COHORT_HOST_DEVICE constexpr unsigned low_mask(unsigned count) {
  return all_lanes >> (warp_size - count);
}

/// By value: a choice between two addresses would keep both in local memory.
template <class T> COHORT_DEVICE T select(bool first, T a, T b) {
  if (first)
    b = a;
  return b;
}

/// Hides from the optimiser how an integer was computed.
template <class T> COHORT_DEVICE T opaque(T value) {
#ifndef COHORT_CHECKER
  if constexpr (sizeof(T) == 4)
    asm("" : "+r"(value));
  else
    asm("" : "+l"(value));
#endif
  return value;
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
