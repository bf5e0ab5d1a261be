// The handle of a team, which is a block or a squad: warps that share memory
// and a hardware barrier.
#ifndef COHORT_DETAIL_GROUP_TEAM_CUH
#define COHORT_DETAIL_GROUP_TEAM_CUH

#include "common.cuh"
#include "phase_barrier.cuh"

namespace cohort::detail {

template <class View> class team_handle : public View, public handle {
public:
  /// Every member calls. One barrier, which sets up the mbarrier that `arrive`
  /// uses; later calls do nothing.
  COHORT_DEVICE void prepare_split() {
    contract::collective(*this, true);
    prepare();
  }

  /// Every member calls. It does not wait for the others, except that the first
  /// call does what `prepare_split` does.
  COHORT_DEVICE arrival<View::scope> arrive() {
    contract::collective(*this, true);
    prepare();
    return {split().arrive()};
  }

  /// Returns once every member has arrived, and shows what they wrote before.
  COHORT_DEVICE void wait(arrival<View::scope> token) const {
    contract::collective(*this, true);
    split().wait(token.state);
  }

protected:
  team_handle() = default;
  COHORT_DEVICE explicit team_handle(const View &view) : View(view) {}

  /// Lets a later handle of the same type set the mbarrier up again.
  COHORT_DEVICE void retire() {
    if (access::state(*this).ready) {
      access::barrier(*this);
      if (this->is_root_rank())
        split().destroy();
    }
  }

private:
  COHORT_DEVICE static phase_barrier &split() {
    __shared__ phase_barrier barrier;
    return barrier;
  }

  COHORT_DEVICE void prepare() {
    unsigned &ready = access::state(*this).ready;
    if (ready)
      return;
    if (this->is_root_rank())
      split().init(this->size());
    access::barrier(*this);
    ready = 1;
  }
};

} // namespace cohort::detail

#endif // COHORT_DETAIL_GROUP_TEAM_CUH
