// The operators that collectives recognise and have faster code for.
#ifndef COHORT_DETAIL_OPERATORS_CUH
#define COHORT_DETAIL_OPERATORS_CUH

#include "base.cuh"

namespace cohort {

struct sum {
  template <class T> COHORT_DEVICE T operator()(const T &a, const T &b) const {
    return static_cast<T>(a + b);
  }
  // Fused with a caller's multiplication, these would round differently in each
  // lane, and the members of an all-reduce would disagree.
  COHORT_DEVICE float operator()(float a, float b) const {
    return __fadd_rn(a, b);
  }
  COHORT_DEVICE double operator()(double a, double b) const {
    return __dadd_rn(a, b);
  }
};

/// For float and double, as `fmin`: a NaN loses to a number.
struct minimum {
  template <class T> COHORT_DEVICE T operator()(const T &a, const T &b) const {
    return b < a ? b : a;
  }
  COHORT_DEVICE float operator()(float a, float b) const { return fminf(a, b); }
  COHORT_DEVICE double operator()(double a, double b) const {
    return fmin(a, b);
  }
};

/// For float and double, as `fmax`: a NaN loses to a number.
struct maximum {
  template <class T> COHORT_DEVICE T operator()(const T &a, const T &b) const {
    return a < b ? b : a;
  }
  COHORT_DEVICE float operator()(float a, float b) const { return fmaxf(a, b); }
  COHORT_DEVICE double operator()(double a, double b) const {
    return fmax(a, b);
  }
};

struct bit_and {
  template <class T> COHORT_DEVICE T operator()(const T &a, const T &b) const {
    return static_cast<T>(a & b);
  }
};

struct bit_or {
  template <class T> COHORT_DEVICE T operator()(const T &a, const T &b) const {
    return static_cast<T>(a | b);
  }
};

struct bit_xor {
  template <class T> COHORT_DEVICE T operator()(const T &a, const T &b) const {
    return static_cast<T>(a ^ b);
  }
};

namespace detail {

template <class T, class... Choices>
inline constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

template <class T, class Op>
inline constexpr bool is_commutative =
    std::is_arithmetic_v<T> &&
    is_one_of<Op, sum, minimum, maximum, bit_and, bit_or, bit_xor>;

/// Whether one redux.sync instruction reduces a warp.
template <class T, class Op>
inline constexpr bool has_redux =
    COHORT_ARCH >= 800 && is_one_of<T, int, unsigned> && is_commutative<T, Op>;

template <class T, class Op> COHORT_DEVICE T redux(unsigned mask, T value, Op) {
#if COHORT_ARCH >= 800
  auto bits = static_cast<unsigned>(value);
  if constexpr (std::is_same_v<Op, minimum>)
    return __reduce_min_sync(mask, value);
  else if constexpr (std::is_same_v<Op, maximum>)
    return __reduce_max_sync(mask, value);
  else if constexpr (std::is_same_v<Op, sum>)
    return static_cast<T>(__reduce_add_sync(mask, bits));
  else if constexpr (std::is_same_v<Op, bit_and>)
    return static_cast<T>(__reduce_and_sync(mask, bits));
  else if constexpr (std::is_same_v<Op, bit_or>)
    return static_cast<T>(__reduce_or_sync(mask, bits));
  else
    return static_cast<T>(__reduce_xor_sync(mask, bits));
#else
  static_assert(never<T>);
  return static_cast<void>(mask), value;
#endif
}

template <class T, class Op>
inline constexpr bool has_identity =
    is_commutative<T, Op> &&
    (std::is_same_v<Op, sum> || is_one_of<T, int, unsigned>);

/// The value that changes no other. For a sum that is -0, as 0 + -0 is 0.
template <class T, class Op> COHORT_DEVICE T identity(Op) {
  constexpr unsigned least = std::is_signed_v<T> ? 1U << 31 : 0U;
  if constexpr (std::is_floating_point_v<T>)
    return -T{0};
  else if constexpr (std::is_same_v<Op, minimum>)
    return static_cast<T>(~least);
  else if constexpr (std::is_same_v<Op, maximum>)
    return static_cast<T>(least);
  else
    return static_cast<T>(std::is_same_v<Op, bit_and> ? ~0U : 0U);
}

/// Floats reach redux.sync as integers that sort in the same order.
template <class T, class Op>
inline constexpr bool reduces_by_key =
    has_redux<int, Op> && std::is_same_v<T, float> &&
    is_one_of<Op, minimum, maximum>;

/// Its own inverse.
COHORT_DEVICE int flip_if_negative(int bits) {
  return bits ^ ((bits >> 31) & 0x7fffffff);
}

/// A NaN becomes the key that always loses, which reads back as a NaN.
template <class Op> COHORT_DEVICE int to_key(float value, Op op) {
  return value != value ? identity<int>(op)
                        : flip_if_negative(__float_as_int(value));
}

COHORT_DEVICE float from_key(int key) {
  return __int_as_float(flip_if_negative(key));
}

} // namespace detail
} // namespace cohort

#endif // COHORT_DETAIL_OPERATORS_CUH
