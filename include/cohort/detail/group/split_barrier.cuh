// Arrive and wait for the blocks and squads that have no handle at hand.
#ifndef COHORT_DETAIL_GROUP_SPLIT_BARRIER_CUH
#define COHORT_DETAIL_GROUP_SPLIT_BARRIER_CUH

#include "common.cuh"
#include "phase_barrier.cuh"

namespace cohort {

/// Declare one `__shared__` for each `split_barrier`.
class split_barrier_storage {
  template <class> friend class split_barrier;
  detail::phase_barrier barrier_;
};

/// A barrier of a block or squad whose `arrive` never waits. Every member
/// constructs it, which is one barrier of the group, once for each storage.
template <class View> class split_barrier {
  static_assert(View::scope == scope::block || View::scope == scope::squad,
                "cohort: a split_barrier is for a block or a squad; other "
                "groups have arrive and wait themselves");

public:
  COHORT_DEVICE split_barrier(const View &group, split_barrier_storage &storage)
      : group_(group), barrier_(&storage.barrier_) {
    detail::contract::collective(group_, true);
    if (group_.is_root_rank())
      barrier_->init(group_.size());
    detail::access::barrier(group_);
  }

  COHORT_DEVICE arrival<View::scope> arrive() const {
    detail::contract::collective(group_, true);
    return {barrier_->arrive()};
  }

  COHORT_DEVICE void wait(arrival<View::scope> token) const {
    detail::contract::collective(group_, true);
    barrier_->wait(token.state);
  }

private:
  typename View::view_type group_;
  detail::phase_barrier *barrier_;
};

template <class Group>
COHORT_DEDUCTION_GUIDE split_barrier(Group &&, split_barrier_storage &)
    -> split_barrier<typename detail::bare<Group>::view_type>;

} // namespace cohort

#endif // COHORT_DETAIL_GROUP_SPLIT_BARRIER_CUH
