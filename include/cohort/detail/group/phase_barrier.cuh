// A barrier in shared memory at which a thread can arrive without waiting, and
// wait without arriving. Named barriers cannot do the second.
#ifndef COHORT_DETAIL_GROUP_PHASE_BARRIER_CUH
#define COHORT_DETAIL_GROUP_PHASE_BARRIER_CUH

#include "../ptx/mbarrier.cuh"
#include "../ptx/memory.cuh"

namespace cohort::detail {

#if COHORT_ARCH >= 800

class phase_barrier {
public:
  COHORT_DEVICE void init(unsigned count) { ptx::mbarrier_init(&word_, count); }
  COHORT_DEVICE void destroy() { ptx::mbarrier_inval(&word_); }

  COHORT_DEVICE ptx::mbarrier_state arrive() {
    return ptx::mbarrier_arrive(&word_);
  }

  COHORT_DEVICE void wait(ptx::mbarrier_state state) {
#if COHORT_ARCH >= 900
    while (!ptx::mbarrier_try_wait(ptx::acquire, ptx::cta, &word_, state)) {
    }
#else
    while (!ptx::mbarrier_test_wait(&word_, state)) {
    }
#endif
  }

  /// Waits while the phase in progress has this parity. The first has 0.
  COHORT_DEVICE void wait_parity(unsigned parity) {
#if COHORT_ARCH >= 900
    while (!ptx::mbarrier_try_wait_parity(ptx::acquire, ptx::cta, &word_,
                                          parity)) {
    }
#else
    while (!ptx::mbarrier_test_wait_parity(&word_, parity)) {
    }
#endif
  }

  COHORT_DEVICE ptx::mbarrier *native() { return &word_; }

private:
  ptx::mbarrier word_;
};

#else

/// There is no mbarrier before sm_80. The top bit of a counter is the parity of
/// the phase, and the last arrival flips it and clears the rest.
class alignas(ptx::mbarrier) phase_barrier {
public:
  COHORT_DEVICE void init(unsigned count) {
    arrived_ = 0;
    expected_ = count;
  }
  COHORT_DEVICE void destroy() {}

  COHORT_DEVICE ptx::mbarrier_state arrive() {
    unsigned expected = expected_;
    unsigned old = add(1);
    if (old % top_bit == expected - 1)
      add(top_bit - expected);
    return {old / top_bit};
  }

  COHORT_DEVICE void wait(ptx::mbarrier_state state) {
    wait_parity(static_cast<unsigned>(state.opaque));
  }

  COHORT_DEVICE void wait_parity(unsigned parity) {
    while (ptx::ld(ptx::acquire, ptx::cta, ptx::shared_cta, &arrived_) /
               top_bit ==
           parity) {
    }
  }

private:
  static constexpr unsigned top_bit = 1U << 31;

  COHORT_DEVICE unsigned add(unsigned value) {
    return ptx::atom_add(ptx::acq_rel, ptx::cta, ptx::generic, &arrived_,
                         value);
  }

  unsigned arrived_;
  unsigned expected_;
};

#endif

} // namespace cohort::detail

#endif // COHORT_DETAIL_GROUP_PHASE_BARRIER_CUH
