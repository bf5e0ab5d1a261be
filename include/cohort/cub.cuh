// CUB's block algorithms with their shape taken from a cohort block or
// hierarchy, so that it is written once:
//
//   using sorter = cohort::cub_radix_sort<decltype(block), int, 4>;
#ifndef COHORT_CUB_CUH
#define COHORT_CUB_CUH

#include "cohort.cuh"

#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

namespace cohort {
namespace detail {

template <class Shape, class = void> struct hierarchy_of {
  using type = Shape;
};
template <class Shape>
struct hierarchy_of<Shape, std::void_t<typename Shape::hierarchy_type>> {
  using type = typename Shape::hierarchy_type;
};

template <class Shape> struct cub_shape {
  using type = typename hierarchy_of<bare<Shape>>::type::block_extents;
  static_assert(type::is_static,
                "cohort: CUB needs the block's extents at compile time: use a "
                "static block such as cohort::block<256>");
  static constexpr int x = greater(type::x, 1);
  static constexpr int y = greater(type::y, 1);
  static constexpr int z = greater(type::z, 1);
};

} // namespace detail

// `Shape` is the type of a block, cluster, grid, view or hierarchy.

template <class Shape, class T,
          ::cub::BlockReduceAlgorithm Algorithm =
              ::cub::BLOCK_REDUCE_WARP_REDUCTIONS>
using cub_reduce = ::cub::BlockReduce<T, detail::cub_shape<Shape>::x, Algorithm,
                                      detail::cub_shape<Shape>::y,
                                      detail::cub_shape<Shape>::z>;

template <class Shape, class T,
          ::cub::BlockScanAlgorithm Algorithm = ::cub::BLOCK_SCAN_RAKING>
using cub_scan =
    ::cub::BlockScan<T, detail::cub_shape<Shape>::x, Algorithm,
                     detail::cub_shape<Shape>::y, detail::cub_shape<Shape>::z>;

template <class Shape, class T, int Items,
          ::cub::BlockLoadAlgorithm Algorithm = ::cub::BLOCK_LOAD_DIRECT>
using cub_load =
    ::cub::BlockLoad<T, detail::cub_shape<Shape>::x, Items, Algorithm,
                     detail::cub_shape<Shape>::y, detail::cub_shape<Shape>::z>;

template <class Shape, class T, int Items,
          ::cub::BlockStoreAlgorithm Algorithm = ::cub::BLOCK_STORE_DIRECT>
using cub_store =
    ::cub::BlockStore<T, detail::cub_shape<Shape>::x, Items, Algorithm,
                      detail::cub_shape<Shape>::y, detail::cub_shape<Shape>::z>;

template <class Shape, class T, int Items>
using cub_exchange = ::cub::BlockExchange<T, detail::cub_shape<Shape>::x, Items,
                                          false, detail::cub_shape<Shape>::y,
                                          detail::cub_shape<Shape>::z>;

template <class Shape, class Key, int Items, class Value = ::cub::NullType>
using cub_radix_sort = ::cub::BlockRadixSort<
    Key, detail::cub_shape<Shape>::x, Items, Value, 4, true,
    ::cub::BLOCK_SCAN_WARP_SCANS, cudaSharedMemBankSizeFourByte,
    detail::cub_shape<Shape>::y, detail::cub_shape<Shape>::z>;

} // namespace cohort

#endif // COHORT_CUB_CUH
