// A scan across the blocks of an ordinary launch, in one pass: Merrill and
// Garland's decoupled look-back. Each block publishes its total at once, and
// its prefix as soon as it has added up enough of the blocks before it.
#ifndef COHORT_LOOK_BACK_CUH
#define COHORT_LOOK_BACK_CUH

#include "cohort.cuh"

namespace cohort {

/// What one block publishes. Give `look_back` an array in global memory with
/// one for each block, set to zero bytes before each launch.
template <class T> struct look_back_link {
  /// Each holds four bytes of the value and a state, so it needs no fence.
  unsigned long long words[detail::ceil_div(sizeof(T), 4)];
};

namespace detail {

/// A look that comes too early fails, and only slows the stores that it waits
/// for.
inline constexpr unsigned pause_ns = 600;

enum class link_state : unsigned { empty, own_total, whole_prefix };

template <class T>
COHORT_DEVICE void publish(look_back_link<T> &link, link_state state, T value) {
  unsigned i = 0;
  in_lanes::by_words(value, [&](in_lanes::word_of<T> word) {
    ptx::st(ptx::relaxed, ptx::gpu, ptx::global, link.words + i++,
            static_cast<unsigned long long>(state) << 32 |
                bit_cast<unsigned>(word));
    return word;
  });
}

/// A link whose words disagree is being rewritten, and counts as empty.
template <class T>
COHORT_DEVICE link_state read(const look_back_link<T> &link, T &value) {
  unsigned i = 0;
  link_state state = link_state::empty;
  value = in_lanes::by_words(value, [&](in_lanes::word_of<T>) {
    auto word = ptx::ld(ptx::relaxed, ptx::gpu, ptx::global, link.words + i);
    auto own = static_cast<link_state>(word >> 32);
    state = i++ == 0 || state == own ? own : link_state::empty;
    return bit_cast<in_lanes::word_of<T>>(static_cast<unsigned>(word));
  });
  return state;
}

/// A whole warp adds up the blocks before block `id`, 32 at a time, with the
/// nearest in lane 0. Lane 0 gets the result. `value` is any T.
template <class Lanes, class T, class Op>
COHORT_DEVICE T earlier_blocks(Lanes lanes, const look_back_link<T> *links,
                               size_t id, T value, Op &op) {
  auto backwards = [&](const T &later, const T &earlier) -> T {
    return op(earlier, later);
  };
  term<T> total{value, false};
  for (;; id -= warp_size) {
    const auto &link = links[id - lesser(id, lanes.rank() + 1)];
    unsigned prefixes;
    unsigned needed;
    link_state state;
    do {
      __nanosleep(pause_ns);
      state = detail::read(link, value);
      prefixes = __ballot_sync(all_lanes, state == link_state::whole_prefix);
      needed = prefixes ^ (prefixes - 1);
    } while ((__ballot_sync(all_lanes, state == link_state::empty) & needed) !=
             0);

    unsigned count = __popc(needed);
    if constexpr (has_redux<T, Op>)
      value = redux(
          all_lanes,
          detail::select(lanes.rank() < count, value, identity<T>(op)), op);
    else
      value = in_lanes::reduce_first<warp_size>(lanes, value, count, backwards);
    detail::append(total, value, backwards);
    if (prefixes != 0)
      return total.value;
  }
}

template <class Block, class T, class Op>
COHORT_HOST_DEVICE constexpr bool check_look_back() {
  if constexpr (check_combining<Block, T, Op>() && check_wide_enough<T, Op>()) {
    constexpr bool fits = bare<Block>::scope == scope::block &&
                          bare<Block>::static_size >= warp_size;
    static_assert(
        fits,
        "cohort: look_back takes a block with a static size of at least 32");
    return fits;
  } else {
    return false;
  }
}

/// The first step. The sooner it comes, the less the later blocks wait.
template <class Block, class T>
COHORT_DEVICE void publish_total(const Block &block, look_back_link<T> *links,
                                 T total) {
  if (block.id() != 0 && block.is_root_rank())
    detail::publish(links[block.id()], link_state::own_total, total);
}

/// The second step, which gives every thread what comes before the block.
template <class Block, class T, class Op>
COHORT_DEVICE T await_prefix(Block &block, look_back_link<T> *links, T total,
                             T initial, Op &op) {
  size_t id = block.id();
  if (block.rank() < warp_size) {
    if (id != 0)
      initial = detail::earlier_blocks(in_team::whole_warp(block), links, id,
                                       total, op);
    if (block.is_root_rank())
      detail::publish<T>(links[id], link_state::whole_prefix,
                         op(initial, total));
  }
  return cohort::broadcast(block, initial);
}

} // namespace detail

/// Every thread of every block calls, once for each array of links, with the
/// `total` of its block. It gets `initial` and the totals of the blocks with
/// lower ids, combined. The block waits for those, so like CUB's device scans
/// this relies on blocks starting in the order of their ids.
template <class Block, class T, class Op = sum>
[[nodiscard]] COHORT_DEVICE T look_back(Block &&block, look_back_link<T> *links,
                                        detail::same<T> total,
                                        detail::same<T> initial = T(),
                                        Op given = {}) {
  if constexpr (detail::check_look_back<Block, T, Op>()) {
    detail::contract::collective(block, true);
    auto &&op = detail::native<T>(given);
    detail::publish_total(block, links, total);
    return detail::await_prefix(block, links, total, initial, op);
  } else {
    return total;
  }
}

} // namespace cohort

#endif // COHORT_LOOK_BACK_CUH
