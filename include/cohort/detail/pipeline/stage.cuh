// A squad's hold on one stage of a pipeline that spans `Blocks` blocks.
#ifndef COHORT_DETAIL_PIPELINE_STAGE_CUH
#define COHORT_DETAIL_PIPELINE_STAGE_CUH

#include "../elect.cuh"
#include "../ptx/async_copy.cuh"
#include "box.cuh"

namespace cohort {
namespace detail {

/// Letting go is an arrival at `done`, which `Stage::arrive` makes.
template <class Stage, class Squad, class T>
class COHORT_GROUP(squad) held_stage {
public:
  COHORT_DEVICE held_stage(library_key, Squad squad, T *data,
                           phase_barrier *done)
      : squad_(squad), data_(data), done_(done) {}

  /// A stage that was moved from holds nothing.
  COHORT_DEVICE held_stage(held_stage &&other) : squad_(other.squad_) {
    take(other);
  }

  /// Lets go of the stage that this held.
  COHORT_DEVICE held_stage &operator=(held_stage &&other) {
    release();
    take(other);
    return *this;
  }

  COHORT_DEVICE ~held_stage() { release(); }

  COHORT_DEVICE T &operator*() const & { return *data_; }
  COHORT_DEVICE T *operator->() const & { return data_; }
  // A temporary is handed on at the end of the statement. That is right for a
  // copy and wrong for a reference, and a type cannot tell which is taken.
  [[deprecated("cohort: keep the stage in a variable")]] COHORT_DEVICE T &
  operator*() const && {
    return *data_;
  }
  [[deprecated("cohort: keep the stage in a variable")]] COHORT_DEVICE T *
  operator->() const && {
    return data_;
  }

protected:
  Squad squad_;
  T *data_;
  phase_barrier *done_;
  /// The bytes that bulk copies will bring.
  mutable unsigned expected_ = 0;

private:
  COHORT_DEVICE void take(held_stage &other) {
    data_ = other.data_;
    done_ = other.done_;
    expected_ = other.expected_;
    held_ = other.held_;
    other.held_ = false;
  }

  COHORT_DEVICE void release() {
    if (held_) {
      contract::collective(squad_, true);
      Stage::arrive(squad_.rank(), done_, expected_);
    }
  }

  bool held_ = true;
};

template <class Squad, class Item>
COHORT_DEVICE void copy_together(const Squad &squad, Item *to, const Item *from,
                                 unsigned count) {
  for (unsigned i = squad.rank(); i < count; i += squad.size())
    to[i] = from[i];
}

/// Whether a copy can move whole vectors. The type may be enough to tell.
template <class Item>
COHORT_DEVICE bool in_vectors(size_t to, const Item *from, unsigned bytes) {
  return alignof(Item) >= vector_bytes ||
         (to | reinterpret_cast<size_t>(from) | bytes) % vector_bytes == 0;
}

/// Whether the hardware can copy by itself, from or to this offset in shared
/// memory.
template <class Item>
COHORT_DEVICE bool is_async(size_t offset, const Item *other, unsigned bytes) {
  return in_vectors(offset, other, bytes) && __isGlobal(other) && bytes != 0;
}

/// Copies with ordinary loads and stores.
template <class Group, class Item>
COHORT_DEVICE void copy_plainly(const Group &group, Item *to, const Item *from,
                                unsigned count) {
  auto bytes = static_cast<unsigned>(count * sizeof(Item));
  if (in_vectors(reinterpret_cast<size_t>(to), from, bytes))
    copy_together(group, reinterpret_cast<uint4 *>(to),
                  reinterpret_cast<const uint4 *>(from), bytes / sizeof(uint4));
  else
    copy_together(group, to, from, count);
}

/// On sm_80, a producer's copies make an arrival of their own.
inline constexpr unsigned producer_arrivals = COHORT_ARCH / 100 == 8 ? 2 : 1;

} // namespace detail

/// A stage that the producer may write. Its destructor hands it on.
///
/// Every member calls `copy` and `multicast`, with the same arguments. The
/// consumers see what they bring, and the producer need not.
template <class Squad, class T, unsigned Blocks = 1>
class COHORT_GROUP(squad) producer_stage
    : public detail::held_stage<producer_stage<Squad, T, Blocks>, Squad, T> {
  using base = detail::held_stage<producer_stage, Squad, T>;

public:
  using base::base;

  /// Copies `count` items to a place in this stage. From sm_80 it is
  /// asynchronous, and from sm_90 one bulk copy, if `from` is in global memory
  /// and both addresses and the size are multiples of 16 bytes.
  template <class Item>
  COHORT_DEVICE void copy(Item *to, const Item *from, unsigned count) const {
    static_assert(detail::check_value<Item>());
    detail::contract::collective(this->squad_, true);
    [[maybe_unused]] auto bytes = static_cast<unsigned>(count * sizeof(Item));
#if COHORT_ARCH >= 900
    if (COHORT_LIKELY(detail::is_async(offset(to), from, bytes)))
      return issue(bytes, [&](ptx::mbarrier *full) {
        ptx::cp_async_bulk(ptx::shared_cta, ptx::global, to, from, bytes, full);
      });
#elif COHORT_ARCH >= 800
    if (COHORT_LIKELY(detail::is_async(offset(to), from, bytes))) {
      for (unsigned i = this->squad_.rank(); i < bytes / sizeof(uint4);
           i += Squad::static_size)
        ptx::cp_async<sizeof(uint4)>(ptx::shared_cta, ptx::global,
                                     reinterpret_cast<uint4 *>(to) + i,
                                     reinterpret_cast<const uint4 *>(from) + i);
      return;
    }
#endif
    detail::copy_plainly(this->squad_, to, from, count);
  }

  /// Fills an array of this stage, which no count can then overrun.
  template <class Item, unsigned Count>
  COHORT_DEVICE void copy(Item (&to)[Count],
                          const detail::same<Item> *from) const {
    copy(to, from, Count);
  }

  /// Copies the box at a corner of a tensor, with zeros for what lies outside
  /// it.
  template <class Box, class... Int>
  COHORT_DEVICE void copy(Box &to, const tensor_map<Box> &from,
                          Int... corner) const {
    detail::contract::collective(this->squad_, true);
    [[maybe_unused]] detail::corner<Box> start{corner...};
    [[maybe_unused]] const void *map = detail::descriptor(from);
#if COHORT_ARCH >= 900
    issue(Box::bytes, [&](ptx::mbarrier *full) {
      ptx::cp_async_bulk_tensor(ptx::shared_cta, ptx::global, &to, map,
                                start.at, full);
    });
#else
    static_cast<void>(to);
#endif
  }

  /// As `copy`, where the producers of all the cluster's blocks pass the same
  /// arguments. Each reads a share, and writes it to all of them.
  template <class Item>
  COHORT_DEVICE void multicast(Item *to, const Item *from,
                               unsigned count) const {
#if COHORT_ARCH >= 900
    auto bytes = static_cast<unsigned>(count * sizeof(Item));
    if (Blocks > 1 && detail::is_async(offset(to), from, bytes)) {
      detail::contract::collective(this->squad_, true);
      unsigned vectors = bytes / sizeof(uint4);
      unsigned first = vectors * block_rank() / Blocks;
      unsigned end = vectors * (block_rank() + 1) / Blocks;
      return issue(bytes, [&](ptx::mbarrier *full) {
        if (first != end)
          ptx::cp_async_bulk(ptx::shared_cluster, ptx::global,
                             reinterpret_cast<uint4 *>(to) + first,
                             reinterpret_cast<const uint4 *>(from) + first,
                             (end - first) * sizeof(uint4), full, all_blocks());
      });
    }
#endif
    copy(to, from, count);
  }

  /// The same for boxes that follow one another along the tensor's last extent,
  /// from `corner` on. Block i of the cluster reads box i.
  template <class Item, swizzle Swizzle, unsigned... E, class... Int>
  COHORT_DEVICE void
  multicast([[maybe_unused]] box<Item, Swizzle, E...> (&to)[Blocks],
            const tensor_map<box<Item, Swizzle, E...>> &from,
            Int... corner) const {
    using box_type = box<Item, Swizzle, E...>;
    detail::contract::collective(this->squad_, true);
    detail::corner<box_type> start{corner...};
    constexpr unsigned last = detail::extent_at<box_type::rank - 1, E...>();
    start.at[box_type::rank - 1] += static_cast<int>(block_rank() * last);
    [[maybe_unused]] const void *map = detail::descriptor(from);
#if COHORT_ARCH >= 900
    issue(Blocks * box_type::bytes, [&](ptx::mbarrier *full) {
      if constexpr (Blocks == 1)
        ptx::cp_async_bulk_tensor(ptx::shared_cta, ptx::global, to, map,
                                  start.at, full);
      else
        ptx::cp_async_bulk_tensor(ptx::shared_cluster, ptx::global,
                                  to + block_rank(), map, start.at, full,
                                  all_blocks());
    });
#endif
  }

private:
  friend base;

  /// A stage is aligned, and the compiler can often tell a place's offset in
  /// it.
  COHORT_DEVICE size_t offset(const void *place) const {
    return static_cast<const char *>(place) -
           reinterpret_cast<const char *>(this->data_);
  }

  COHORT_DEVICE static unsigned block_rank() {
    return Blocks == 1 ? 0 : hierarchy<>::rank(level::block, level::cluster);
  }

  COHORT_DEVICE static ptx::multicast all_blocks() {
    return {static_cast<unsigned short>(detail::low_mask(Blocks))};
  }

#if COHORT_ARCH >= 900
  /// One member calls `start(barrier)`.
  template <class Start>
  COHORT_DEVICE void issue(unsigned bytes, Start start) const {
    // Ordinary accesses may have come before, to the stage or to the source.
    // Fences for one space each are far cheaper than the one for all spaces.
    // All members run them, so that the copy needs a predicate and no branch.
    if (this->expected_ == 0) {
      ptx::fence_proxy_async(ptx::shared_cta);
      ptx::fence_proxy_async(ptx::global);
    }
    if (detail::is_elected(this->squad_))
      start(this->done_->native());
    this->expected_ += bytes;
  }
#endif

  /// The phase cannot end before this arrival, so it is in time to say how many
  /// bytes to wait for.
  COHORT_DEVICE static void arrive([[maybe_unused]] unsigned rank,
                                   detail::phase_barrier *full,
                                   [[maybe_unused]] unsigned bytes) {
#if COHORT_ARCH >= 900
    ptx::mbarrier_arrive_expect_tx(ptx::release, ptx::cta, ptx::shared_cta,
                                   full->native(), rank == 0 ? bytes : 0);
#else
#if COHORT_ARCH >= 800
    ptx::cp_async_mbarrier_arrive_noinc(full->native());
#endif
    full->arrive();
#endif
  }
};

/// A stage that a consumer may read. Its destructor gives it back.
template <class Squad, class T, unsigned Blocks = 1>
class COHORT_GROUP(squad) consumer_stage
    : public detail::held_stage<consumer_stage<Squad, T, Blocks>, Squad,
                                const T> {
  using base = detail::held_stage<consumer_stage, Squad, const T>;

public:
  using base::base;

private:
  friend base;

  /// Any block's producer may write this stage next, so each of them is told.
  COHORT_DEVICE static void arrive([[maybe_unused]] unsigned rank,
                                   detail::phase_barrier *empty, unsigned) {
    if constexpr (Blocks == 1) {
      empty->arrive();
    } else {
#if COHORT_ARCH >= 900
      // An arrival at another block is slow, so one lane makes it for the warp.
      __syncwarp();
      unsigned lane = rank % detail::warp_size;
      if (lane < Blocks)
        ptx::mbarrier_arrive(
            ptx::release, ptx::cta, ptx::shared_cluster,
            ptx::mapa(ptx::shared_cluster, empty->native(), lane));
#endif
    }
  }
};

} // namespace cohort

#endif // COHORT_DETAIL_PIPELINE_STAGE_CUH
