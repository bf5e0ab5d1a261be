// A ring of shared-memory stages that one squad fills and others read.
#ifndef COHORT_DETAIL_PIPELINE_CUH
#define COHORT_DETAIL_PIPELINE_CUH

#include "algorithm/scratch.cuh"
#include "elect.cuh"
#include "group/squad.cuh"

namespace cohort {
namespace detail {

/// A squad's hold on a stage. Letting go is an arrival of each member.
template <class Squad, class T> class COHORT_GROUP(squad) held_stage {
public:
  COHORT_DEVICE held_stage(library_key, Squad squad, T *data,
                           phase_barrier *done)
      : squad_(squad), data_(data), done_(done) {}
  held_stage(const held_stage &) = delete;
  held_stage &operator=(const held_stage &) = delete;

  COHORT_DEVICE ~held_stage() {
    contract::collective(squad_, true);
    done_->arrive();
  }

  // A temporary stage would be handed on before the reference was used.
  COHORT_DEVICE T &operator*() const & { return *data_; }
  T &operator*() const && = delete; // Keep the stage in a variable.
  COHORT_DEVICE T *operator->() const { return data_; }

protected:
  Squad squad_;
  T *data_;
  phase_barrier *done_;
};

template <class Squad, class Item>
COHORT_DEVICE void copy_together(const Squad &squad, Item *to, const Item *from,
                                 unsigned count) {
  for (unsigned i = squad.rank(); i < count; i += squad.size())
    to[i] = from[i];
}

} // namespace detail

/// A stage that the producer may write. Its destructor hands it on.
template <class Squad, class T>
class COHORT_GROUP(squad) [[nodiscard]] producer_stage
    : public detail::held_stage<Squad, T> {
public:
  using detail::held_stage<Squad, T>::held_stage;

  /// Every member calls, with the same arguments. Copies `count` items to a
  /// place in this stage, where the consumers see them and the producer need
  /// not. From sm_90 it is one asynchronous bulk copy if `from` is in global
  /// memory, and both addresses and the size are multiples of 16 bytes.
  template <class Item>
  COHORT_DEVICE void copy(Item *to, const Item *from, unsigned count) const {
    static_assert(detail::check_value<Item>());
    const Squad &squad = this->squad_;
    detail::contract::collective(squad, true);
    auto bytes = static_cast<unsigned>(count * sizeof(Item));
    if ((reinterpret_cast<std::size_t>(to) |
         reinterpret_cast<std::size_t>(from) | bytes) %
            detail::vector_bytes !=
        0)
      return detail::copy_together(squad, to, from, count);
#if COHORT_ARCH >= 900
    if (__isGlobal(from) && bytes != 0) {
      if (detail::is_elected(squad)) {
        ptx::mbarrier *full = this->done_->native();
        // The stage may last have been written by ordinary stores.
        ptx::fence_proxy_async();
        ptx::mbarrier_expect_tx(ptx::relaxed, ptx::cta, ptx::shared_cta, full,
                                bytes);
        ptx::cp_async_bulk(ptx::shared_cta, ptx::global, to, from, bytes, full);
      }
      return;
    }
#endif
    detail::copy_together(squad, reinterpret_cast<uint4 *>(to),
                          reinterpret_cast<const uint4 *>(from),
                          bytes / sizeof(uint4));
  }
};

/// A stage that a consumer may read. Its destructor gives it back.
template <class Squad, class T>
class COHORT_GROUP(squad) [[nodiscard]] consumer_stage
    : public detail::held_stage<Squad, const T> {
public:
  using detail::held_stage<Squad, const T>::held_stage;
};

/// `Stages` values of T that pass from the squad of the role `Producer` to the
/// squads of all the `Consumers`. Each consumer takes every stage, in order.
/// The object is a pointer to its storage, and may be copied.
template <class T, unsigned Stages, class Producer, class... Consumers>
class pipeline {
  static_assert(Stages >= 1, "cohort: a pipeline needs at least one stage");
  static_assert(sizeof...(Consumers) >= 1 &&
                    detail::occurrences<Producer, Consumers...> == 0 &&
                    ((detail::occurrences<Consumers, Consumers...> == 1) &&
                     ...),
                "cohort: list the producer's role and then one or more other "
                "roles that consume, each once");
  static_assert(std::is_trivially_copyable_v<T>,
                "cohort: a stage is never constructed or destroyed: use a "
                "trivially copyable type");

  static constexpr unsigned max_warps =
      detail::max_block_size / detail::warp_size;

public:
  /// Declare one `__shared__`, or place one in dynamic shared memory.
  class storage {
    friend pipeline;
    struct alignas(detail::bank_align<T>) slot {
      unsigned char bytes[sizeof(T)];
    };
    slot slots_[Stages];
    detail::phase_barrier full_[Stages];
    detail::phase_barrier empty_[Stages];
    /// Each warp's place in two laps of the ring. Were it kept in this handle,
    /// a copy would fall out of step.
    unsigned steps_[max_warps];
  };

  /// The whole block calls, once for each storage. One barrier.
  template <unsigned... E>
  COHORT_DEVICE pipeline(const block_view<E...> &block, storage &memory)
      : memory_(&memory) {
    detail::contract::collective(block, true);
    if (block.is_root_rank()) {
      for (unsigned i = 0; i < Stages; ++i) {
        memory.full_[i].init(Producer::threads);
        memory.empty_[i].init((0U + ... + Consumers::threads));
      }
    }
    if (block.rank() < max_warps)
      memory.steps_[block.rank()] = 0;
    detail::access::barrier(block);
  }

  /// The producer's squad calls. Waits until the next stage is free.
  template <class Squads, class Role>
  COHORT_DEVICE producer_stage<squad_view<Squads, Role>, T>
  produce(const squad_view<Squads, Role> &squad) const {
    static_assert(std::is_same_v<Role, Producer>,
                  "cohort: only the pipeline's first role may produce: call "
                  "this from that role's function");
    unsigned step = advance(squad);
    unsigned stage = step % Stages;
    // In the first lap, the phase before the first counts as complete.
    memory_->empty_[stage].wait_parity((step / Stages) ^ 1);
    return {detail::library_key{}, squad, data(stage), &memory_->full_[stage]};
  }

  /// A consumer's squad calls. Waits until the next stage is full.
  template <class Squads, class Role>
  COHORT_DEVICE consumer_stage<squad_view<Squads, Role>, T>
  consume(const squad_view<Squads, Role> &squad) const {
    static_assert(detail::occurrences<Role, Consumers...> != 0,
                  "cohort: this role is not a consumer of the pipeline: list "
                  "it after the producer");
    unsigned step = advance(squad);
    unsigned stage = step % Stages;
    memory_->full_[stage].wait_parity(step / Stages);
    return {detail::library_key{}, squad, data(stage), &memory_->empty_[stage]};
  }

private:
  template <class Squads, class Role>
  COHORT_DEVICE unsigned advance(const squad_view<Squads, Role> &squad) const {
    // Each of the pipeline's roles has a squad, or its stages would never move.
    static_assert(detail::placement<Squads, Producer>::count != 0 &&
                  ((detail::placement<Squads, Consumers>::count != 0) && ...));
    detail::contract::collective(squad, true);
    warp lanes{squad};
    unsigned step = 0;
    if (lanes.is_root_rank()) {
      unsigned &own = memory_->steps_[lanes.first_thread() / detail::warp_size];
      step = own;
      own = step + 1 == 2 * Stages ? 0 : step + 1;
    }
    return detail::contract::uniform(squad,
                                     detail::in_lanes::from(lanes, step, 0));
  }

  COHORT_DEVICE T *data(unsigned stage) const {
    return reinterpret_cast<T *>(memory_->slots_[stage].bytes);
  }

  storage *memory_;
};

} // namespace cohort

#endif // COHORT_DETAIL_PIPELINE_CUH
