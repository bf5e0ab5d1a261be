// What all groups share: tokens, traits, and the state of a kernel's handle.
#ifndef COHORT_DETAIL_GROUP_COMMON_CUH
#define COHORT_DETAIL_GROUP_COMMON_CUH

#include "../hierarchy.cuh"
#include "../ptx/mbarrier.cuh"

namespace cohort {

/// What `arrive` returns and `wait` takes.
template <scope Scope> struct [[nodiscard]] arrival {
  ptx::mbarrier_state state;
};

namespace detail {

template <class T, class = void> inline constexpr bool is_group = false;
template <class T>
inline constexpr bool is_group<T, std::void_t<typename T::view_type>> =
    std::is_same_v<decltype(T::scope), const scope>;

/// Passed to the constructors that only the library may call.
struct library_key {
  explicit library_key() = default;
};

/// What lets a handle run back-to-back collectives with one barrier each.
struct handle_state {
  unsigned bank = 0;  ///< The scratch bank that the next collective writes.
  unsigned ready = 0; ///< Whether the set-up that needs a barrier is done.
};

/// A copy would fall out of step with the original, and race with it.
class handle {
public:
  handle() = default;
  handle(handle &&) = default;
  handle(const handle &) = delete; // Pass a reference, or group.view().
  handle &operator=(const handle &) = delete;

private:
  friend struct access;
  handle_state state_;
};

/// A const handle cannot keep its state, so it acts as a view.
template <class Group>
inline constexpr bool has_state =
    std::is_base_of_v<handle, Group> && !std::is_const_v<Group>;

/// The library's way in to the private parts of groups.
struct access {
  COHORT_DEVICE static handle_state &state(handle &group) {
    return group.state_;
  }

  /// The group's barrier, with no statement for the checker.
  template <class Group> COHORT_DEVICE static void barrier(const Group &) {
    Group::view_type::barrier();
  }

  template <class Group>
  COHORT_DEVICE static bool barrier_or(const Group &, bool predicate) {
    return Group::view_type::barrier_or(predicate);
  }

  template <class Group>
  COHORT_DEVICE static unsigned char *scratch(const Group &group) {
    return static_cast<const typename Group::view_type &>(group).scratch_;
  }
};

template <class... T> COHORT_HOST_DEVICE void refuse_to_make_handle() {
  static_assert(never<T...>,
                "cohort: only cohort::launch makes a block, cluster or grid: "
                "launch this kernel with it, or adopt the group inside the "
                "kernel with this_block, this_cluster or this_grid");
}

template <class... T> COHORT_DEVICE void refuse_to_split_view() {
  static_assert(never<T...>,
                "cohort: a view of a block or squad has no barrier to arrive "
                "at: use the kernel's own handle, or a cohort::split_barrier");
}

} // namespace detail
} // namespace cohort

#endif // COHORT_DETAIL_GROUP_COMMON_CUH
