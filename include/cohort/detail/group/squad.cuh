// Warp specialisation: a block cut into squads of whole warps, one for each
// role.
#ifndef COHORT_DETAIL_GROUP_SQUAD_CUH
#define COHORT_DETAIL_GROUP_SQUAD_CUH

#include "../ptx/barrier.cuh"
#include "block.cuh"

namespace cohort {

/// Derive from it to name a role: `struct loader : cohort::role<1> {};`.
template <unsigned Warps> struct role {
  static_assert(Warps >= 1 && Warps <= 32,
                "cohort: a role is counted in warps, not threads: give it from "
                "1 to 32");
  static constexpr unsigned warps = Warps;
  static constexpr unsigned threads = Warps * detail::warp_size;
};

template <class... Roles> class squads;

namespace detail {

template <class Role, class... Roles>
inline constexpr unsigned occurrences =
    (0U + ... + (std::is_same_v<Role, Roles> ? 1U : 0U));

/// The sum of `weights` over the roles that are listed before `Role`.
template <class Role, class... Roles, class... Weights>
COHORT_HOST_DEVICE constexpr unsigned sum_before(Weights... weights) {
  unsigned total = 0;
  bool found = false;
  ((found = found || std::is_same_v<Role, Roles>, total += found ? 0 : weights),
   ...);
  return total;
}

/// Where the squad of a role lies in its block.
template <class Squads, class Role> struct placement;
template <class... Roles, class Role> struct placement<squads<Roles...>, Role> {
  static_assert(occurrences<Role, Roles...> != 0,
                "cohort: this role has no squad: list it in cohort::squads");
  static constexpr unsigned count = sizeof...(Roles);
  static constexpr unsigned index =
      sum_before<Role, Roles...>((Roles::warps != 0 ? 1U : 0U)...);
  static constexpr unsigned first =
      sum_before<Role, Roles...>(Roles::threads...);
};

/// Through a shuffle, so that the compiler knows that the lanes agree and keeps
/// what follows from it in uniform registers.
COHORT_DEVICE unsigned uniform_warp_id(unsigned thread) {
#ifdef COHORT_CHECKER
  return thread / warp_size;
#else
  return __shfl_sync(all_lanes, thread / warp_size, 0);
#endif
}

} // namespace detail

/// A copyable squad, for function parameters.
template <class Squads, class Role> class COHORT_GROUP(squad) squad_view {
  using placement = detail::placement<Squads, Role>;

public:
  using view_type = squad_view;
  using rank_type = unsigned;
  using squads_type = Squads;
  using role_type = Role;
  static constexpr cohort::scope scope = cohort::scope::squad;
  static constexpr unsigned static_size = Role::threads;
  /// The named barrier that the squad owns. Barrier 0 is the block's.
  static constexpr unsigned barrier_id = placement::index + 1;

  COHORT_DEVICE unsigned rank() const { return thread_ - placement::first; }
  COHORT_DEVICE unsigned size() const { return static_size; }
  COHORT_HOST_DEVICE static constexpr unsigned max_size() {
    return static_size;
  }
  COHORT_DEVICE bool is_root_rank() const { return rank() == 0; }

  /// The role's place in the list, and the number of roles.
  COHORT_DEVICE unsigned id() const { return placement::index; }
  COHORT_DEVICE unsigned count() const { return placement::count; }

  COHORT_DEVICE unsigned first_thread() const { return placement::first; }
  COHORT_DEVICE squad_view view() const { return *this; }

  COHORT_DEVICE void sync() const {
    detail::contract::collective(*this, Role::warps > 1);
    barrier();
  }

  template <class... None> COHORT_DEVICE arrival<scope> arrive() const {
    detail::refuse_to_split_view<None...>();
    return {};
  }
  COHORT_DEVICE void wait(arrival<scope>) const {
    detail::refuse_to_split_view<squad_view>();
  }

private:
  friend struct detail::access;
  friend Squads;

  COHORT_DEVICE explicit squad_view(unsigned thread) : thread_(thread) {}

  COHORT_DEVICE static void barrier() {
    if constexpr (Role::warps == 1)
      __syncwarp();
    else
      ptx::bar_sync<barrier_id>(static_size);
  }

  COHORT_DEVICE static bool barrier_or(bool predicate) {
    if constexpr (Role::warps == 1)
      return __any_sync(detail::all_lanes, predicate) != 0;
    else
      return ptx::bar_red_or<barrier_id>(static_size, predicate);
  }

  unsigned thread_;
};

/// What `squads::run` hands to a role. Pass it on by reference, or as a
/// `squad_view`.
template <class Squads, class Role>
class COHORT_GROUP(squad) squad
    : public detail::team_handle<squad_view<Squads, Role>> {
  friend Squads;

  COHORT_DEVICE explicit squad(const squad_view<Squads, Role> &view)
      : detail::team_handle<squad_view<Squads, Role>>(view) {}
};

/// The roles of a block, in the order of their warps.
template <class... Roles> class squads {
  static_assert(sizeof...(Roles) >= 1 && sizeof...(Roles) <= 15,
                "cohort: each squad needs one of the named barriers 1 to 15: "
                "list from 1 to 15 roles");
  static_assert(((detail::occurrences<Roles, Roles...> == 1) && ...),
                "cohort: a role is listed twice: give each squad a type of its "
                "own, as in struct second : cohort::role<4> {};");

public:
  static constexpr unsigned threads = (0U + ... + Roles::threads);

  /// The kernel parameter that fits these roles.
  using block = cohort::block<threads>;
  template <class Role> using squad = cohort::squad<squads, Role>;
  template <class Role> using view = squad_view<squads, Role>;

  /// The whole block calls, with one function for each role. Each squad runs
  /// its own, and a block barrier then joins them.
  template <unsigned... E, class... Bodies>
  COHORT_DEVICE static void run(const block_view<E...> &whole,
                                Bodies &&...bodies) {
    static_assert(block_view<E...>::static_size == threads,
                  "cohort: the roles must fill a block of static size exactly: "
                  "declare it as cohort::block<your_squads::threads>");
    static_assert(sizeof...(Bodies) == sizeof...(Roles),
                  "cohort: pass one function for each role, in their order");
    if constexpr (sizeof...(Bodies) == sizeof...(Roles)) {
      detail::contract::collective(whole, true);
      unsigned thread = whole.rank();
      dispatch<Roles...>(thread, detail::uniform_warp_id(thread), bodies...);
      // A later run may give the same barrier ids to other warps.
      whole.sync();
    }
  }

private:
  template <class Role, class... Later, class Body, class... Rest>
  COHORT_DEVICE static void dispatch(unsigned thread,
                                     [[maybe_unused]] unsigned warp, Body &body,
                                     Rest &...rest) {
    if constexpr (sizeof...(Later) == 0) {
      enter<Role>(thread, body);
    } else {
      constexpr unsigned end =
          detail::placement<squads, Role>::first + Role::threads;
      if (warp < end / detail::warp_size)
        enter<Role>(thread, body);
      else
        dispatch<Later...>(thread, warp, rest...);
    }
  }

  template <class Role, class Body>
  COHORT_DEVICE static void enter(unsigned thread, Body &body) {
    squad<Role> group{view<Role>{thread}};
    body(group);
    group.retire();
  }
};

} // namespace cohort

#endif // COHORT_DETAIL_GROUP_SQUAD_CUH
