// The shared memory that collectives hide. Each array is keyed by the type of
// the group, so sibling squads and their block never share one.
#ifndef COHORT_DETAIL_ALGORITHM_SCRATCH_CUH
#define COHORT_DETAIL_ALGORITHM_SCRATCH_CUH

#include "../group/common.cuh"

namespace cohort::detail {

/// The widest access to shared memory, in bytes.
inline constexpr size_t vector_bytes = 16;

template <class T>
inline constexpr unsigned per_vector =
    vector_bytes % sizeof(T) == 0 ? vector_bytes / sizeof(T) : 1;

template <class View, class Purpose, size_t Bytes, size_t Align>
COHORT_DEVICE unsigned char *shared_bytes() {
  static_assert(Bytes <= 48 * 1024,
                "cohort: this collective needs more than the 48 KiB of static "
                "shared memory: run it on smaller parts of the value");
  struct alignas(Align) storage {
    unsigned char bytes[Bytes];
  };
  __shared__ storage memory;
  return memory.bytes;
}

template <class T>
inline constexpr size_t bank_align = greater(alignof(T), vector_bytes);

template <class T, unsigned Count>
inline constexpr size_t bank_bytes = round_up(sizeof(T) * Count, bank_align<T>);

/// How many groups of one type a block has at work at once.
template <class View> inline constexpr unsigned sibling_count = 1;

/// The size of the scratch that the caller has lent to a group, or 0.
template <class Group> inline constexpr size_t lent_bytes = 0;
template <class Group>
inline constexpr size_t lent_bytes<const Group> = lent_bytes<Group>;

/// The group's own `Bytes`, apart from its siblings'.
template <class Purpose, size_t Bytes, size_t Align, class Group>
COHORT_DEVICE unsigned char *own_bytes([[maybe_unused]] const Group &group) {
  using view = typename Group::view_type;
  unsigned char *all =
      shared_bytes<view, Purpose, sibling_count<view> * Bytes, Align>();
  if constexpr (sibling_count<view> == 1)
    return all;
  else
    return all + group.id() * static_cast<unsigned>(Bytes);
}

/// `Count` slots for an algorithm that keeps its own accesses in order.
template <class Purpose, class T, unsigned Count, class Group>
COHORT_DEVICE T *reserved_slots(const Group &group) {
  return reinterpret_cast<T *>(
      own_bytes<Purpose, bank_bytes<T, Count>, bank_align<T>>(group));
}

struct one_bank;
struct two_banks;

/// Above this size, a second bank would cost more occupancy than a barrier.
inline constexpr size_t max_doubled_bytes = 4096;

/// `Count` slots that no member is still reading. The caller writes them, runs
/// the group's barrier once, and reads them.
///
/// A handle alternates between two banks: the barrier of the collective in
/// between keeps one use of a bank from the next. A view pays a barrier here.
template <class T, unsigned Count, class Group>
COHORT_DEVICE T *open_slots(Group &group) {
  constexpr size_t bytes = bank_bytes<T, Count>;
  if constexpr (lent_bytes<Group> != 0) {
    static_assert(bytes <= lent_bytes<Group> && alignof(T) <= vector_bytes,
                  "cohort: this collective needs more scratch than was lent: "
                  "make the shared_scratch larger");
    access::barrier(group);
    return reinterpret_cast<T *>(group.lent());
  } else if constexpr (has_state<Group> && bytes <= max_doubled_bytes) {
    handle_state &state = access::state(group);
    if constexpr (Group::scope == scope::cluster) {
      // A block's shared memory exists only once the block has started.
      if (!state.ready)
        access::barrier(group);
      state.ready = 1;
    }
    unsigned char *banks =
        own_bytes<two_banks, 2 * bytes, bank_align<T>>(group);
    unsigned offset = state.bank & static_cast<unsigned>(bytes);
    // A lone slot's address then stays in one register.
    if constexpr (Count == 1)
      offset = opaque(offset);
    state.bank = ~state.bank;
    return reinterpret_cast<T *>(banks + offset);
  } else {
    access::barrier(group);
    return reserved_slots<one_bank, T, Count>(group);
  }
}

/// `Count` consecutive values that move as one access.
template <class T, unsigned Count>
struct alignas(Count == 1 ? alignof(T) : Count * sizeof(T)) pack {
  T item[Count];
};

/// A layout of slots that has no bank conflicts whether a thread takes one slot
/// beside its neighbour's, or a run of `Length` in 16-byte packs. The packs of
/// each 128-byte row are permuted by the row's number.
template <class T, unsigned Length> class run_layout {
public:
  /// The values in a pack.
  static constexpr unsigned width = lesser(low_bit(Length), per_vector<T>);

private:
  static constexpr unsigned stride = low_bit(Length / width);
  static constexpr unsigned ways =
      width * sizeof(T) == vector_bytes ? lesser(stride, 8) : 1;
  static constexpr unsigned row = greater(stride, 8) * width;
  using pack_type = pack<T, width>;

public:
  /// `slot(i + period)` is `slot(i) + period`.
  static constexpr unsigned period = ways == 1 ? 1 : row * ways;

  COHORT_DEVICE static unsigned slot(unsigned index) {
    return index ^ (index / row % ways * width);
  }

  COHORT_DEVICE static void load(const T *slots, unsigned run,
                                 T (&items)[Length]) {
    COHORT_UNROLL
    for (unsigned i = 0; i < Length; i += width) {
      pack_type values =
          *reinterpret_cast<const pack_type *>(slots + slot(run * Length + i));
      COHORT_UNROLL
      for (unsigned j = 0; j < width; ++j)
        items[i + j] = values.item[j];
    }
  }

  COHORT_DEVICE static void store(T *slots, unsigned run,
                                  const T (&items)[Length]) {
    COHORT_UNROLL
    for (unsigned i = 0; i < Length; i += width) {
      uninitialized<pack_type> values;
      COHORT_UNROLL
      for (unsigned j = 0; j < width; ++j)
        values.value.item[j] = items[i + j];
      *reinterpret_cast<pack_type *>(slots + slot(run * Length + i)) =
          values.value;
    }
  }
};

} // namespace cohort::detail

#endif // COHORT_DETAIL_ALGORITHM_SCRATCH_CUH
