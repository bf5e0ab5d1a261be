// PTX qualifiers as types, and the addresses that each state space takes.
#ifndef COHORT_DETAIL_PTX_TAGS_CUH
#define COHORT_DETAIL_PTX_TAGS_CUH

#include "../base.cuh"

namespace cohort::ptx {

// .sem
inline constexpr struct relaxed_t {
} relaxed{};
inline constexpr struct acquire_t {
} acquire{};
inline constexpr struct release_t {
} release{};
inline constexpr struct acq_rel_t {
} acq_rel{};
inline constexpr struct sc_t {
} sc{};

// .scope
inline constexpr struct cta_t {
} cta{};
inline constexpr struct cluster_t {
} cluster{};
inline constexpr struct gpu_t {
} gpu{};
inline constexpr struct sys_t {
} sys{};

// .space
inline constexpr struct generic_t {
} generic{};
inline constexpr struct global_t {
} global{};
inline constexpr struct shared_cta_t {
} shared_cta{};
inline constexpr struct shared_cluster_t {
} shared_cluster{};

/// An address in the shared memory of some block of the cluster, from `mapa`.
template <class T> struct cluster_ptr {
  unsigned address;
};

} // namespace cohort::ptx

namespace cohort::detail {

COHORT_DEVICE const void *address(ptx::generic_t, const void *pointer) {
  return pointer;
}

COHORT_DEVICE std::size_t address(ptx::global_t, const void *pointer) {
  return __cvta_generic_to_global(pointer);
}

COHORT_DEVICE unsigned address(ptx::shared_cta_t, const void *pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

template <class T>
COHORT_DEVICE unsigned address(ptx::shared_cluster_t,
                               ptx::cluster_ptr<T> pointer) {
  return pointer.address;
}

} // namespace cohort::detail

#endif // COHORT_DETAIL_PTX_TAGS_CUH
