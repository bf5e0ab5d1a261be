// From a hierarchy to a group, and the narrow groups of any kernel.
#ifndef COHORT_DETAIL_GROUP_ADOPT_CUH
#define COHORT_DETAIL_GROUP_ADOPT_CUH

#include "grid.cuh"
#include "lanes.cuh"

namespace cohort {

class COHORT_GROUP(thread) this_thread : public thread {
public:
  COHORT_DEVICE this_thread() : thread(this_block<>{}) {}

  template <class Block, class Cluster, class Grid>
  COHORT_DEVICE explicit this_thread(hierarchy<Block, Cluster, Grid> of)
      : thread(this_block{of}) {}
};

/// Adopts the warp inside any kernel. Given a static hierarchy, it need not
/// work out at run time whether it is a partial warp.
class COHORT_GROUP(warp) this_warp : public warp {
public:
  COHORT_DEVICE this_warp() : warp(this_block<>{}) {}

  template <class Block, class Cluster, class Grid>
  COHORT_DEVICE explicit this_warp(hierarchy<Block, Cluster, Grid> of)
      : warp(this_block{of}) {}
};

namespace detail {

template <class Hierarchy> struct group_at<scope::thread, Hierarchy> {
  using type = this_thread;
};

template <class Hierarchy> struct group_at<scope::warp, Hierarchy> {
  using type = this_warp;
};

template <unsigned... B, class Cluster, class Grid>
struct group_at<scope::block, hierarchy<extents<B...>, Cluster, Grid>> {
  using type = this_block<B...>;
};

template <unsigned... B, unsigned... C, class Grid>
struct group_at<scope::cluster, hierarchy<extents<B...>, extents<C...>, Grid>> {
  using type = this_cluster<block<B...>, C...>;
};

template <unsigned... B, class Cluster, class Grid>
struct group_at<scope::grid, hierarchy<extents<B...>, Cluster, Grid>> {
  using type = this_grid<block<B...>>;
};

} // namespace detail
} // namespace cohort

#endif // COHORT_DETAIL_GROUP_ADOPT_CUH
