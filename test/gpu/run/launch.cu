// cohort::launch: that each attribute arrives, and what run time refuses.
#include "../support/test.cuh"

using namespace test;

namespace {

struct pair {
  char tag;
  double value;
};

__global__ void converting(cohort::block<4, 2>, long long wide, float real,
                           const int *none, pair both, int *checks) {
  CHECK(blockDim.x == 4 && blockDim.y == 2 && blockDim.z == 1);
  CHECK(gridDim.x == 3 && gridDim.y == 1 && gridDim.z == 2);
  CHECK(wide == -5 && real == 2.0f && none == nullptr);
  CHECK(both.tag == 'x' && both.value == 0.25);
}

__global__ void no_parameters() {}

__global__ void rows(cohort::block<32, cohort::dynamic>) {}

__global__ void
fixed_grid(cohort::hierarchy<cohort::extents<32>, cohort::extents<>,
                             cohort::extents<4>>) {}

__global__ void pairs(cohort::cluster<cohort::block<32>, 2>) {}

__global__ void filling(cohort::block<256> block, unsigned words, int *checks) {
  extern __shared__ unsigned memory[];
  for (unsigned i = block.rank(); i < words; i += block.size())
    memory[i] = 1;
  block.sync();
  unsigned seen = 0;
  for (unsigned i = block.rank(); i < words; i += block.size())
    seen += memory[words - 1 - i];
  CHECK(cohort::all_reduce(block, static_cast<float>(seen)) == words);
}

__global__ void totalling(cohort::grid<cohort::block<64>> grid, unsigned each,
                          unsigned *total) {
  for (unsigned round = 0; round < 20; ++round)
    cohort::reduce(grid, each).if_root([&](unsigned sum) { *total += sum; });
}

__global__ void adding_later(cohort::block<32> block, unsigned *value) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  cohort::invoke_one(block, [&] { ++*value; });
}

struct stream {
  cudaStream_t handle = nullptr;
  stream() { EXPECT_SUCCESS(cudaStreamCreate(&handle)); }
  ~stream() { cudaStreamDestroy(handle); }
};

/// A graph shows what a launch was given.
struct captured {
  cudaGraph_t graph = nullptr;

  template <class Work> explicit captured(Work work) {
    stream on;
    EXPECT_SUCCESS(
        cudaStreamBeginCapture(on.handle, cudaStreamCaptureModeGlobal));
    EXPECT_SUCCESS(work(on.handle));
    EXPECT_SUCCESS(cudaStreamEndCapture(on.handle, &graph));
  }
  ~captured() { cudaGraphDestroy(graph); }

  cudaLaunchAttributeValue attribute(cudaLaunchAttributeID id) const {
    cudaGraphNode_t node = nullptr;
    std::size_t count = 1;
    cudaLaunchAttributeValue value{};
    EXPECT_SUCCESS(cudaGraphGetNodes(graph, &node, &count));
    EXPECT_SUCCESS(cudaGraphKernelNodeGetAttribute(node, id, &value));
    return value;
  }
};

/// An attribute type of the user's own.
struct cooperative_too {
  operator cudaLaunchAttribute() const {
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    return attribute;
  }
};

} // namespace

TEST(launch_converts_arguments) {
  RUN(converting, cohort::blocks(3, 1, 2), -5, 2, nullptr, pair{'x', 0.25},
      device_checks{});
  RUN(converting, cohort::blocks(dim3{3, 1, 2}).threads<4, 2>(), -5, 2.0,
      nullptr, pair{'x', 0.25}, device_checks{});
  RUN(no_parameters, cohort::blocks(1).threads(1));
}

TEST(launch_reports_what_only_run_time_knows) {
  auto one = cohort::blocks(1);
  RUN(rows, one.threads(32, 4));
  EXPECT_ERROR(cudaErrorInvalidConfiguration,
               cohort::launch(rows, one.threads(16, 4)));
  EXPECT_ERROR(cudaErrorInvalidConfiguration,
               cohort::launch(rows, one.threads(dim3{32, 2, 2})));
  RUN(fixed_grid, cohort::blocks(4));
  EXPECT_ERROR(cudaErrorInvalidConfiguration, cohort::launch(fixed_grid, one));
  EXPECT_ERROR(cudaErrorInvalidClusterSize,
               cohort::launch(pairs, cohort::blocks(4).cluster(4)));
  EXPECT_ERROR(cudaErrorInvalidValue,
               cohort::launch(rows, one.threads(32).cooperative().with(
                                        cooperative_too{})));
}

TEST(launch_passes_on_the_runtimes_errors) {
  if (brief())
    return skip("compute-sanitizer reports each failed call");
  auto one = cohort::blocks(1);
  EXPECT_ERROR(cudaErrorCooperativeLaunchTooLarge,
               cohort::launch(totalling, cohort::blocks(1 << 20).cooperative(),
                              1, nullptr));
  EXPECT(cohort::launch(rows, one.threads(32, 33)) != cudaSuccess);
  EXPECT(cohort::launch(pairs, cohort::blocks(3)) != cudaSuccess);
  EXPECT(cohort::launch(rows, cohort::blocks((1LL << 32) + 1).threads(32)) !=
         cudaSuccess);
  EXPECT(cohort::launch(filling, one.shared_memory(1 << 20), 0, nullptr) !=
         cudaSuccess);
  cudaGetLastError();
}

TEST(launch_raises_the_shared_memory_limit) {
  // 48 KiB is over the default too, given the reduction's own scratch.
  for (unsigned kib : {1, 48, 60, 2})
    RUN(filling, cohort::blocks(2).shared_memory(kib * 1024), kib * 256,
        device_checks{});
}

TEST(launch_attributes) {
  int least = 0;
  int greatest = 0;
  EXPECT_SUCCESS(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  captured launch{[&](cudaStream_t on) {
    return cohort::launch(no_parameters, cohort::blocks(1)
                                             .priority(greatest)
                                             .threads(32)
                                             .with(cooperative_too{})
                                             .on(on));
  }};
  EXPECT(greatest != 0);
  EXPECT(launch.attribute(cudaLaunchAttributePriority).priority == greatest);
  EXPECT(launch.attribute(cudaLaunchAttributeCooperative).cooperative == 1);
}

TEST(launch_overlapping_the_previous_kernel) {
  if (built_for() < 90)
    return skip("programmatic dependent launch needs sm_90");
  stream on;
  device_array<unsigned> value(1);
  for (int i = 0; i < 50; ++i)
    EXPECT_SUCCESS(cohort::launch(
        adding_later, cohort::blocks(1).overlap_previous().on(on.handle),
        value.data()));
  EXPECT(value.read()[0] == 50);
}

TEST(launch_gives_each_grid_its_scratch) {
  stream streams[3];
  device_array<unsigned> totals(3);
  device_array<char> scratch(cohort::grid_scratch_bytes);
  auto config = cohort::blocks(8).cooperative();
  for (unsigned i = 0; i < 3; ++i)
    EXPECT_SUCCESS(
        cohort::launch(totalling,
                       config.on(streams[i].handle)
                           .grid_scratch(i == 2 ? scratch.data() : nullptr),
                       i + 1, totals.data() + i));
  constexpr unsigned unit = 20 * 8 * 64;
  EXPECT(totals.read() == std::vector<unsigned>{unit, 2 * unit, 3 * unit});
}

TEST(launch_of_a_grid_after_a_device_reset) {
  for (int i = 0; i < 2; ++i) {
    EXPECT_SUCCESS(cudaDeviceReset());
    device_array<unsigned> total(1);
    RUN(totalling, cohort::blocks(8).cooperative(), 1, total.data());
    EXPECT(total.read()[0] == 20 * 8 * 64);
  }
}

TEST(launch_of_a_grid_replays_in_a_graph) {
  device_array<unsigned> total(1);
  captured launch{[&](cudaStream_t on) {
    return cohort::launch(totalling, cohort::blocks(8).cooperative().on(on), 1,
                          total.data());
  }};
  cudaGraphExec_t replay = nullptr;
  EXPECT_SUCCESS(cudaGraphInstantiate(&replay, launch.graph, 0));
  for (int i = 0; i < 3; ++i)
    EXPECT_SUCCESS(cudaGraphLaunch(replay, nullptr));
  EXPECT(total.read()[0] == 3 * 20 * 8 * 64);
  cudaGraphExecDestroy(replay);
}
