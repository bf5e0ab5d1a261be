// Conversions between cohort's groups and those of cooperative_groups.
#ifndef COHORT_COOPERATIVE_GROUPS_CUH
#define COHORT_COOPERATIVE_GROUPS_CUH

#include "cohort.cuh"

#include <cooperative_groups.h>

namespace cohort {

template <unsigned... E>
COHORT_DEVICE ::cooperative_groups::thread_block
to_cg(const block_view<E...> &) {
  return ::cooperative_groups::this_thread_block();
}

// cooperative_groups has no partial tiles, so the tile or warp must be full.

template <unsigned Width> COHORT_DEVICE auto to_cg(const tile<Width> &) {
  return ::cooperative_groups::tiled_partition<Width>(
      ::cooperative_groups::this_thread_block());
}

COHORT_DEVICE auto to_cg(const warp &group) { return to_cg(tile<32>{group}); }

template <class Inner>
COHORT_DEVICE ::cooperative_groups::grid_group to_cg(const this_grid<Inner> &) {
  return ::cooperative_groups::this_grid();
}

/// `from_cg<256>(block)` also claims the extents, as `this_block<256>` does.
template <unsigned... E>
COHORT_DEVICE this_block<E...>
from_cg(const ::cooperative_groups::thread_block &) {
  return {};
}

/// The tile's `id` and `count` are within the block.
template <unsigned Width, class Parent>
COHORT_DEVICE tile<Width>
from_cg(const ::cooperative_groups::thread_block_tile<Width, Parent> &) {
  return tile<Width>{this_block<>{}};
}

COHORT_DEVICE this_grid<> from_cg(const ::cooperative_groups::grid_group &) {
  return {};
}

#ifdef _CG_HAS_CLUSTER_GROUP
template <class Block, unsigned... E>
COHORT_DEVICE ::cooperative_groups::cluster_group
to_cg(const cluster_view<Block, E...> &) {
  return ::cooperative_groups::this_cluster();
}

COHORT_DEVICE this_cluster<>
from_cg(const ::cooperative_groups::cluster_group &) {
  return {};
}
#endif

} // namespace cohort

#endif // COHORT_COOPERATIVE_GROUPS_CUH
