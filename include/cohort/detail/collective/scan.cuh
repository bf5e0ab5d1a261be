// Scans of one value or of several items for each member. Over a block or
// squad, each takes at most two barriers.
#ifndef COHORT_DETAIL_COLLECTIVE_SCAN_CUH
#define COHORT_DETAIL_COLLECTIVE_SCAN_CUH

#include "../dispatch.cuh"

namespace cohort {

/// What comes before a scan's first value. The scan then adds its own total, in
/// every member, so that the next scan carries on from there.
template <class T> struct running_prefix {
  T value = T();
};

template <class T>
COHORT_DEDUCTION_GUIDE running_prefix(T) -> running_prefix<T>;

namespace detail {

template <class Op> inline constexpr bool is_prefix = false;
template <class T> inline constexpr bool is_prefix<running_prefix<T>> = true;

/// Keeps a prefix from being taken for an operator.
template <class Op> using if_operator = meta::enable_if_t<!is_prefix<Op>>;

template <class T> struct single_value {
  using type = T;
};
template <class T, unsigned Count> struct single_value<T[Count]> {};

/// The type of a scan of one value. There is none for an array, so that
/// `exclusive_scan(group, in, out)` does not take `out` for an initial value.
template <class T, class Op>
using scan_type = total_type<bare<typename single_value<T>::type>, Op>;

/// `start` is `shifted{}` if nothing comes before the first item. Returns the
/// total with `start`, if `WithTotal`.
template <bool Inclusive, bool WithTotal, unsigned Count, class Group, class In,
          class T, class Start, class Op>
COHORT_DEVICE T scan_items(Group &group, const In *in, T *out, Start start,
                           Op &given) {
  if constexpr (check_combining<Group, T, Op>() && check_wide_enough<T, Op>()) {
    contract::collective(group, true);
    if constexpr (has_initial<Start>)
      contract::require_same(group, start, "initial");
    auto &&op = native<T>(given);
    T own = detail::fold_as<Count, T>(in, op);
    if constexpr (Inclusive && Count == 1) {
      scanned<T> through =
          detail::scan_over<WithTotal>(group, own, inclusive{}, op);
      if constexpr (has_initial<Start>)
        through.value = op(start, through.value);
      *out = through.value;
      own = through.total;
    } else {
      // More would leave a raking warp too few registers.
      constexpr bool few = Count > 1 && Count <= 8;
      scanned<T> before =
          detail::scan_over<WithTotal, few>(group, own, start, op);
      term<T> running{before.value,
                      has_initial<Start> || !group.is_root_rank()};
      COHORT_UNROLL
      for (unsigned i = 0; i < Count; ++i) {
        T earlier = running.value;
        detail::append<T>(running, in[i], op);
        out[i] = Inclusive ? running.value : earlier;
      }
      own = before.total;
    }
    if constexpr (has_initial<Start> && WithTotal)
      own = op(start, own);
    return WithTotal ? contract::uniform(group, own) : own;
  } else {
    return *in;
  }
}

template <bool Inclusive, unsigned Count, class Group, class In, class T,
          class Op>
COHORT_DEVICE void scan_from(Group &group, const In *in, T *out,
                             running_prefix<T> &prefix, Op &op) {
  prefix.value = detail::scan_items<Inclusive, true, Count>(group, in, out,
                                                            prefix.value, op);
}

} // namespace detail

/// Rank r gets the values of ranks 0 to r, combined.
template <class Group, class T, class Op = sum, class = detail::if_operator<Op>>
[[nodiscard]] COHORT_DEVICE detail::total_type<T, Op>
inclusive_scan(Group &&group, T value, Op op = {}) {
  detail::total_type<T, Op> item[] = {value};
  detail::scan_items<true, false, 1>(group, item, item, detail::shifted{}, op);
  return item[0];
}

/// Rank r gets `initial` and the values of ranks 0 to r - 1, combined. All pass
/// the same `initial`.
template <class Group, class T, class Op = sum>
[[nodiscard]] COHORT_DEVICE detail::scan_type<T, Op>
exclusive_scan(Group &&group, const T &value,
               detail::scan_type<T, Op> initial = detail::scan_type<T, Op>(),
               Op op = {}) {
  detail::scan_type<T, Op> item[] = {value};
  detail::scan_items<false, false, 1>(group, item, item, initial, op);
  return item[0];
}

// The same two after a prefix, on which all agree, and in the prefix's type.

template <class Group, class T, class Op = sum>
[[nodiscard]] COHORT_DEVICE T inclusive_scan(Group &&group,
                                             detail::same<T> value,
                                             running_prefix<T> &prefix,
                                             Op op = {}) {
  T item[] = {value};
  detail::scan_from<true, 1>(group, item, item, prefix, op);
  return item[0];
}

template <class Group, class T, class Op = sum>
[[nodiscard]] COHORT_DEVICE T exclusive_scan(Group &&group,
                                             detail::same<T> value,
                                             running_prefix<T> &prefix,
                                             Op op = {}) {
  T item[] = {value};
  detail::scan_from<false, 1>(group, item, item, prefix, op);
  return item[0];
}

// The same four over blocked items, in the type of `out`, which may be `in`.

template <class Group, class In, class T, unsigned Count, class Op = sum,
          class = detail::if_operator<Op>>
COHORT_DEVICE void inclusive_scan(Group &&group, In (&in)[Count],
                                  T (&out)[Count], Op op = {}) {
  detail::scan_items<true, false, Count>(group, in, out, detail::shifted{}, op);
}

template <class Group, class In, class T, unsigned Count, class Op = sum>
COHORT_DEVICE void exclusive_scan(Group &&group, In (&in)[Count],
                                  T (&out)[Count],
                                  detail::same<T> initial = T(), Op op = {}) {
  detail::scan_items<false, false, Count>(group, in, out, initial, op);
}

template <class Group, class In, class T, unsigned Count, class Op = sum>
COHORT_DEVICE void inclusive_scan(Group &&group, In (&in)[Count],
                                  T (&out)[Count], running_prefix<T> &prefix,
                                  Op op = {}) {
  detail::scan_from<true, Count>(group, in, out, prefix, op);
}

template <class Group, class In, class T, unsigned Count, class Op = sum>
COHORT_DEVICE void exclusive_scan(Group &&group, In (&in)[Count],
                                  T (&out)[Count], running_prefix<T> &prefix,
                                  Op op = {}) {
  detail::scan_from<false, Count>(group, in, out, prefix, op);
}

} // namespace cohort

#endif // COHORT_DETAIL_COLLECTIVE_SCAN_CUH
