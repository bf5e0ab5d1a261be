// cohort::launch: reconciles a description with what the kernel's first
// parameter asks for, and calls cudaLaunchKernelExC.
#ifndef COHORT_DETAIL_LAUNCH_CUH
#define COHORT_DETAIL_LAUNCH_CUH

#include "group/grid.cuh"
#include "launch_config.cuh"
#include "launch_resources.cuh"

namespace cohort {
namespace detail {

/// What a kernel with this first parameter asks of its launch.
template <class First> struct demands {
  using shape = hierarchy<>;
  static constexpr bool is_supplied = false;
  static constexpr bool clustered = false;
  static constexpr bool cooperative = false;
};

template <class Block, class Cluster, class Grid>
struct demands<hierarchy<Block, Cluster, Grid>> {
  using shape = hierarchy<Block, Cluster, Grid>;
  static constexpr bool is_supplied = true;
  static constexpr bool clustered = !implies<extents<1>, Cluster>;
  static constexpr bool cooperative = false;
  static shape make(void *) { return {}; }
};

template <class Handle, bool Clustered, bool Cooperative>
struct handle_demands {
  using shape = typename Handle::hierarchy_type;
  static constexpr bool is_supplied = true;
  static constexpr bool clustered = Clustered;
  static constexpr bool cooperative = Cooperative;
  static Handle make(void *scratch) { return Handle{library_key{}, scratch}; }
};

template <unsigned... E>
struct demands<block<E...>> : handle_demands<block<E...>, false, false> {};

template <class Block, unsigned... E>
struct demands<cluster<Block, E...>>
    : handle_demands<cluster<Block, E...>, true, false> {};

template <class Inner>
struct demands<grid<Inner>>
    : handle_demands<grid<Inner>, is_cluster<Inner>, true> {};

template <class... Params> struct first_of {
  using type = void;
};
template <class First, class... Rest> struct first_of<First, Rest...> {
  using type = First;
};

constexpr bool may_equal(unsigned a, unsigned b) {
  return a == dynamic || b == dynamic || a == b;
}

constexpr bool may_divide(unsigned part, unsigned whole) {
  return part == dynamic || whole % part == 0;
}

template <class A, class B>
inline constexpr bool may_match =
    may_equal(A::x, B::x) && may_equal(A::y, B::y) && may_equal(A::z, B::z);

template <class Extents> bool matches(dim3 dims) {
  return (Extents::x == dynamic || Extents::x == dims.x) &&
         (Extents::y == dynamic || Extents::y == dims.y) &&
         (Extents::z == dynamic || Extents::z == dims.z);
}

/// Checks at compile time all that the types can tell.
template <class Demands, class Grid, class Block, class Cluster,
          bool Cooperative>
constexpr bool check_launch() {
  using wanted_block = typename Demands::shape::block_extents;
  using wanted_cluster = typename Demands::shape::cluster_extents;

  static_assert(wanted_block::is_static || !std::is_void_v<Block>,
                "cohort: the kernel does not fix its block size: add "
                ".threads(n) to the launch, or give it a cohort::block<N>");
  static_assert(!wanted_block::is_static || std::is_void_v<Block> ||
                    or_dynamic<Block>::is_static,
                "cohort: the kernel's first parameter fixes its block size: "
                "drop .threads(n) from the launch");
  static_assert(may_match<wanted_block, or_dynamic<Block>>,
                "cohort: wrong block size: drop .threads from the launch, or "
                "make it agree with the kernel's first parameter");

  static_assert(!Demands::clustered || wanted_cluster::is_static ||
                    !std::is_void_v<Cluster>,
                "cohort: the kernel takes a cluster of dynamic size: add "
                ".cluster(n) to the launch");
  static_assert(may_match<wanted_cluster, or_dynamic<Cluster>>,
                "cohort: wrong cluster size: drop .cluster from the launch, or "
                "make it agree with the kernel's first parameter");
  using chosen =
      std::conditional_t<std::is_void_v<Cluster>, wanted_cluster, Cluster>;
  static_assert(may_divide(chosen::x, Grid::x) &&
                    may_divide(chosen::y, Grid::y) &&
                    may_divide(chosen::z, Grid::z),
                "cohort: clusters must divide the grid: make the number of "
                "blocks a multiple of the cluster's, in each dimension");

  static_assert(may_match<typename Demands::shape::grid_extents, Grid>,
                "cohort: wrong grid size: make cohort::blocks agree with the "
                "kernel's hierarchy");
  static_assert(!Demands::cooperative || Cooperative,
                "cohort: the kernel takes a grid, whose blocks must all run at "
                "once: add .cooperative() to the launch");
  return true;
}

/// Converts the arguments to the kernel's own parameter types, and launches.
template <class... Params>
cudaError_t submit(const cudaLaunchConfig_t &config, void (*kernel)(Params...),
                   same<Params>... params) {
  void *pointers[] = {static_cast<void *>(__builtin_addressof(params))...,
                      nullptr};
  return cudaLaunchKernelExC(&config, reinterpret_cast<const void *>(kernel),
                             pointers);
}

template <class Demands, class Kernel, class... Args>
cudaError_t supply_and_submit(const cudaLaunchConfig_t &config, Kernel kernel,
                              [[maybe_unused]] void *scratch, Args &&...args) {
  if constexpr (Demands::cooperative) {
    void *memory = scratch;
    if (scratch == nullptr) {
      cudaError_t status = allocate_scratch(&memory, config.stream);
      if (status != cudaSuccess)
        return status;
    }
    cudaError_t launched = detail::submit(config, kernel, Demands::make(memory),
                                          static_cast<Args &&>(args)...);
    cudaError_t freed =
        scratch == nullptr ? cudaFreeAsync(memory, config.stream) : cudaSuccess;
    return launched != cudaSuccess ? launched : freed;
  } else if constexpr (Demands::is_supplied) {
    return detail::submit(config, kernel, Demands::make(nullptr),
                          static_cast<Args &&>(args)...);
  } else {
    return detail::submit(config, kernel, static_cast<Args &&>(args)...);
  }
}

inline cudaLaunchAttribute cluster_attribute(dim3 dims) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim.x = dims.x;
  attribute.val.clusterDim.y = dims.y;
  attribute.val.clusterDim.z = dims.z;
  return attribute;
}

inline cudaLaunchAttribute cooperative_attribute() {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  return attribute;
}

/// The extents that the launch gave, or else those that the kernel fixes.
template <class Given, class Wanted> dim3 choose(dim3 given) {
  return std::is_void_v<Given> ? dim3{Wanted::x, Wanted::y, Wanted::z} : given;
}

struct launcher {
  template <class Demands, class Kernel, class Grid, class Block, class Cluster,
            bool Cooperative, unsigned Extra, class... Args>
  static cudaError_t
  run(Kernel kernel,
      const launch_config<Grid, Block, Cluster, Cooperative, Extra> &given,
      Args &&...args) {
    static_assert(check_launch<Demands, Grid, Block, Cluster, Cooperative>());
    using shape = typename Demands::shape;
    constexpr bool clustered = Demands::clustered || !std::is_void_v<Cluster>;
    const launch_values &values = given.values_;

    cudaLaunchAttribute attributes[Extra + 2];
    cudaLaunchConfig_t config{};
    config.gridDim = values.grid;
    config.blockDim =
        choose<Block, typename shape::block_extents>(values.block);
    config.dynamicSmemBytes = values.shared_bytes;
    config.stream = values.stream;
    config.attrs = attributes;
    config.numAttrs = Extra + (clustered ? 1 : 0) + (Cooperative ? 1 : 0);
    if (!matches<typename shape::block_extents>(config.blockDim) ||
        !matches<typename shape::grid_extents>(config.gridDim))
      return cudaErrorInvalidConfiguration;

    given.copy_extra(attributes);
    dim3 cluster;
    if constexpr (clustered) {
      cluster =
          choose<Cluster, typename shape::cluster_extents>(values.cluster);
      if (!matches<typename shape::cluster_extents>(cluster))
        return cudaErrorInvalidClusterSize;
      attributes[Extra] = cluster_attribute(cluster);
    }
    if constexpr (Cooperative)
      attributes[Extra + (clustered ? 1 : 0)] = cooperative_attribute();
    // A raw attribute must not undo what was checked above.
    if constexpr (Extra != 0)
      for (const cudaLaunchAttribute &raw : given.extra_)
        if ((raw.id == cudaLaunchAttributeCooperative && Cooperative) ||
            (raw.id == cudaLaunchAttributeClusterDimension &&
             (clustered || shape::cluster_extents::is_static)))
          return cudaErrorInvalidValue;

    if (clustered || values.shared_bytes != 0) {
      cudaError_t status = prepare_kernel(
          reinterpret_cast<const void *>(kernel), values.shared_bytes,
          cluster.x * cluster.y * cluster.z, Demands::is_supplied);
      if (status != cudaSuccess)
        return status;
    }
    return supply_and_submit<Demands>(config, kernel, values.scratch,
                                      static_cast<Args &&>(args)...);
  }
};

} // namespace detail

/// Launches `kernel` as `config` describes. If its first parameter is a block,
/// cluster, grid or hierarchy, that is supplied here and `args` are the rest.
template <class... Params, class Grid, class Block, class Cluster,
          bool Cooperative, unsigned Extra, class... Args>
[[nodiscard]] cudaError_t
launch(void (*kernel)(Params...),
       const launch_config<Grid, Block, Cluster, Cooperative, Extra> &config,
       Args &&...args) {
  using demands = detail::demands<typename detail::first_of<Params...>::type>;
  constexpr unsigned supplied = demands::is_supplied ? 1 : 0;
  constexpr unsigned groups =
      (0U + ... +
       (detail::is_group<Params> || detail::demands<Params>::is_supplied ? 1U
                                                                         : 0U));
  constexpr bool counted = supplied + sizeof...(Args) == sizeof...(Params);
  static_assert(groups == supplied,
                "cohort: a kernel takes one block, cluster, grid or hierarchy, "
                "as its first parameter, and no view");
  static_assert(counted || groups != supplied,
                "cohort: pass one argument for each of the kernel's "
                "parameters, except the group or hierarchy");
  if constexpr (counted && groups == supplied)
    return detail::launcher::run<demands>(kernel, config,
                                          static_cast<Args &&>(args)...);
  else
    return cudaErrorInvalidValue;
}

} // namespace cohort

#endif // COHORT_DETAIL_LAUNCH_CUH
