// Several reductions that share their barriers.
#ifndef COHORT_DETAIL_COLLECTIVE_REDUCE_EACH_CUH
#define COHORT_DETAIL_COLLECTIVE_REDUCE_EACH_CUH

#include "reduce.cuh"

namespace cohort {

/// A variable for `all_reduce_each`, with an operator other than `sum`.
template <class T, class Op> struct reduced_by {
  T &variable;
  Op op;
};

template <class T, class Op>
COHORT_DEDUCTION_GUIDE reduced_by(T &, Op) -> reduced_by<T, Op>;

namespace detail {

template <class T> COHORT_DEVICE reduced_by<T, sum> as_operand(T &variable) {
  return {variable, {}};
}
template <class T, class Op>
COHORT_DEVICE reduced_by<T, Op> as_operand(reduced_by<T, Op> &operand) {
  return operand;
}

/// The warps' totals of each type.
template <unsigned Warps, class... T> struct columns {};
template <unsigned Warps, class T, class... Rest>
struct columns<Warps, T, Rest...> {
  alignas(bank_align<T>) unsigned char first[bank_bytes<T, Warps>];
  columns<Warps, Rest...> rest;
};

template <class Team, class Columns>
COHORT_DEVICE void reduce_columns(const Team &team, Columns &) {
  access::barrier(team);
}

/// Stores each column on the way down to the barrier, and reads it on the way
/// up.
template <class Team, class Columns, class T, class Op, class... Rest>
COHORT_DEVICE void reduce_columns(const Team &team, Columns &slots,
                                  reduced_by<T, Op> first, Rest... rest) {
  auto &&op = native<T>(first.op);
  if constexpr (uses_keys<Team, T, bare<decltype(op)>>) {
    auto key = to_key(first.variable, op);
    reduce_columns(team, slots,
                   reduced_by<decltype(key), bare<decltype(op)>>{key, op},
                   rest...);
    first.variable = from_key(key);
  } else {
    T *totals = reinterpret_cast<T *>(slots.first);
    in_team::store_total(team, totals, first.variable, op);
    reduce_columns(team, slots.rest, rest...);
    first.variable =
        contract::uniform(team, in_team::combine_all(team, totals, op));
  }
}

template <class Team, class T, class Op,
          class Native = typename native_operator<T, Op>::type>
inline constexpr bool rakes_column =
    in_team::rakes<Team, T, Native> && !uses_keys<Team, T, Native>;

/// With a load for each column, one total is cheaper than a pack of them.
template <unsigned Column, class Team, class T, class Op>
using raked_column = in_team::raked_all_reduce<
    Column, Team, T,
    in_team::rake<Team, T, typename native_operator<T, Op>::type>, 1>;

template <unsigned Column, class Team>
COHORT_DEVICE void rake_columns(const Team &team) {
  access::barrier(team);
}

/// Each column has a warp of its own. The same way down and up, to the second
/// barrier.
template <unsigned Column, class Team, class T, class Op, class... Rest>
COHORT_DEVICE void rake_columns(const Team &team, reduced_by<T, Op> first,
                                Rest... rest) {
  auto &&op = native<T>(first.op);
  using steps = raked_column<Column, Team, T, Op>;
  steps::rake(team, op);
  rake_columns<Column + 1>(team, rest...);
  first.variable = contract::uniform(team, steps::result(team, op));
}

template <unsigned Column, class Team>
COHORT_DEVICE void store_columns(const Team &team) {
  access::barrier(team);
}

template <unsigned Column, class Team, class T, class Op, class... Rest>
COHORT_DEVICE void store_columns(const Team &team, reduced_by<T, Op> first,
                                 Rest... rest) {
  raked_column<Column, Team, T, Op>::store(team, first.variable);
  store_columns<Column + 1>(team, rest...);
}

/// In a small team, two words go through shared memory quickest as one value.
template <class Team, class A, class OpA, class B, class OpB>
COHORT_DEVICE void rake_pair(Team &team, reduced_by<A, OpA> a,
                             reduced_by<B, OpB> b) {
  struct pair {
    A a;
    B b;
  };
  auto join = [&](pair x, const pair &y) {
    x.a = native<A>(a.op)(x.a, y.a);
    x.b = native<B>(b.op)(x.b, y.b);
    return x;
  };
  pair total = contract::uniform(
      team, in_team::all_reduce(team, pair{a.variable, b.variable}, join));
  a.variable = total.a;
  b.variable = total.b;
}

template <class Group, class... T, class... Op>
COHORT_DEVICE void reduce_each(Group &group, reduced_by<T, Op>... operands) {
  if constexpr (!((check_combining<Group, T, Op>() &&
                   check_wide_enough<T, Op>()) &&
                  ...)) {
    return;
  } else if constexpr (is_team<Group>) {
    contract::collective(group, true);
    constexpr size_t most_raked_bytes = 16 * 1024;
    if constexpr (sizeof...(T) == 2 && Group::static_size <= 8 * warp_size &&
                  ((rakes_column<Group, T, Op> && sizeof(T) == 4) && ...)) {
      rake_pair(group, operands...);
    } else if constexpr ((rakes_column<Group, T, Op> && ...) &&
                         (0 + ... + sizeof(T)) * Group::static_size <=
                             most_raked_bytes) {
      store_columns<0>(group, operands...);
      rake_columns<0>(group, operands...);
    } else {
      using slots = columns<in_team::max_warps<Group>, T...>;
      reduce_columns(group, *open_slots<slots, 1>(group), operands...);
    }
  } else {
    ((operands.variable =
          cohort::all_reduce(group, operands.variable, operands.op)),
     ...);
  }
}

} // namespace detail

/// Every member calls. Each variable becomes the sum of the members' values of
/// it, or their total by the operator of a `reduced_by{variable, op}`. Over a
/// block or squad, they take at most two barriers in all.
template <class Group, class... Variables>
COHORT_DEVICE void all_reduce_each(Group &&group, Variables &&...variables) {
  detail::reduce_each(group, detail::as_operand(variables)...);
}

} // namespace cohort

#endif // COHORT_DETAIL_COLLECTIVE_REDUCE_EACH_CUH
