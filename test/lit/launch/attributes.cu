// Each way to launch, with grids, attributes and arguments.
// RUN: cohort-launches %s --print=grid,shared,arguments -- -arch=sm_90 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
#include <algorithm>
#include <cassert>
#include <cuda.h>
#include <vector>

struct Small { int rows; short columns; };
struct Large { float scale; long size; int shape[4]; const int *mask; };
__global__ void k(int n) {}
__global__ void mixed(Small small, bool flag, Large large, const int *p) {}
__global__ void __cluster_dims__(4) grouped() {}
extern "C" __global__ void named() {}
__global__ void elsewhere(float scale, int n);

void runtime() {
  int n = 7;
  void *arguments[] = {&n};
  cudaLaunchKernel((void *)k, 2, dim3(8, 4), arguments, 100);
  // CHECK: attributes.cu:[[@LINE-1]]: k 8x4 grid 2 shared 100 #0=7
  cudaLaunchCooperativeKernel(k, dim3(2, 3), 64, arguments);
  // CHECK: attributes.cu:[[@LINE-1]]: k 64 grid 2x3 cooperative #0=7
}

static cudaLaunchConfig_t configure(dim3 grid, cudaLaunchAttribute *attributes, int count) {
  cudaLaunchConfig_t config = {};
  config.gridDim = grid;
  config.blockDim = 128;
  config.attrs = attributes;
  config.numAttrs = count;
  return config;
}

void attributes(bool clustered, int count, const cudaLaunchConfig_t *given) {
  cudaLaunchAttribute list[2];
  list[0].id = cudaLaunchAttributeCooperative;
  list[0].val.cooperative = 1;
  list[1].id = cudaLaunchAttributeClusterDimension;
  list[1].val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = configure(8, list, 2);
  cudaLaunchKernelEx(&config, k, 1);
  // CHECK: attributes.cu:[[@LINE-1]]: k 128 grid 8 cooperative cluster 2 #0=1
  config.numAttrs = clustered ? 2 : 1;
  cudaLaunchKernelEx(&config, k, 1);
  // CHECK: attributes.cu:[[@LINE-1]]: k 128 grid 8 cooperative cluster 2 #0=1, k 128 grid 8 cooperative cluster-left-out #0=1
  config.numAttrs = 0;
  cudaLaunchKernelEx(&config, k, 1);
  // CHECK: attributes.cu:[[@LINE-1]]: k 128 grid 8 cooperative-left-out cluster-left-out #0=1
  config.numAttrs = count;
  cudaLaunchKernelEx(&config, k, 1);
  // CHECK: attributes.cu:[[@LINE-1]]: k 128 grid 8 cooperative? cluster? #0=1
  cudaLaunchKernelEx(given, k, 1);
  // CHECK: attributes.cu:[[@LINE-1]]: k ?x?x? grid ?x?x? cooperative? cluster? shared ? #0=1
}

void appended(bool early, bool together) {
  cudaLaunchAttribute list[3];
  int count = 0;
  if (early) {
    list[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    list[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  list[count].id = cudaLaunchAttributeCooperative;
  list[count++].val.cooperative = together;
  cudaLaunchConfig_t config = configure(8, list, count);
  cudaLaunchKernelEx(&config, k, together);
  // CHECK: attributes.cu:[[@LINE-1]]: k 128 grid 8 cooperative? #0>=0<=1
}

void inVector() {
  std::vector<cudaLaunchAttribute> list;
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {2, 2, 1};
  list.push_back(attribute);
  attribute.id = cudaLaunchAttributeCooperative;
  list.push_back(attribute);
  cudaLaunchConfig_t config = configure(dim3(4, 3), list.data(), list.size());
  cudaLaunchKernelEx(&config, k, 1);
  // CHECK: attributes.cu:[[@LINE-1]]: k 128 grid 4x3 cooperative cluster 2x2 #0=1
}

void persistent(int tiles) {
  int processors = 0;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  grouped<<<processors, 32>>>();
  // CHECK: attributes.cu:[[@LINE-1]]: grouped 32 grid 1..4096?, grouped 32 grid 114
  grouped<<<processors / 4 * 4, 32>>>();
  // CHECK: attributes.cu:[[@LINE-1]]: grouped 32 grid 4..4096%4?
  grouped<<<processors - processors % 4, 32>>>();
  // CHECK: attributes.cu:[[@LINE-1]]: grouped 32 grid 4..4096%4?
  grouped<<<2 * processors, 32>>>();
  // CHECK: attributes.cu:[[@LINE-1]]: grouped 32 grid 2..8192%2?
  grouped<<<std::min(tiles, processors / 4 * 4), 32>>>();
  // CHECK: attributes.cu:[[@LINE-1]]: grouped 32 grid 1, grouped 32 grid 1..4096?, grouped 32 grid 4..4096%4?
  grouped<<<4 * std::min(tiles, processors / 4), 32>>>();
  // CHECK: attributes.cu:[[@LINE-1]]: grouped 32 grid 4..4096%4?
  grouped<<<tiles, 32>>>();
  // CHECK: attributes.cu:[[@LINE-1]]: grouped 32 grid ?
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  grouped<<<device.multiProcessorCount, 32>>>();
  // CHECK: attributes.cu:[[@LINE-1]]: grouped 32 grid 1..4096?, grouped 32 grid 114
}

void driver(CUmodule module) {
  CUfunction function;
  int n = 3;
  void *arguments[] = {&n};
  cudaGetFuncBySymbol(&function, (void *)k);
  cuLaunchKernel(function, 4, 1, 1, 32, 2, 1, 0, nullptr, arguments, nullptr);
  // CHECK: attributes.cu:[[@LINE-1]]: k 32x2 grid 4 #0=3
  cuModuleGetFunction(&function, module, "named");
  cuLaunchCooperativeKernel(function, 4, 1, 1, 96, 1, 1, 0, nullptr, nullptr);
  // CHECK: attributes.cu:[[@LINE-1]]: named 96 grid 4 cooperative
  CUlaunchAttribute attribute;
  attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  attribute.value.clusterDim = {2, 1, 1};
  CUlaunchConfig config = {6, 1, 1, 64, 1, 1, 0, nullptr, &attribute, 1};
  cuLaunchKernelEx(&config, function, nullptr, nullptr);
  // CHECK: attributes.cu:[[@LINE-1]]: named 64 grid 6 cluster 2
}

void graph(cudaGraph_t graph) {
  int n = 5;
  void *arguments[] = {&n};
  cudaKernelNodeParams parameters = {(void *)k, 2, 96, 0, arguments, nullptr};
  cudaGraphNode_t node;
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &parameters);
  // CHECK: attributes.cu:[[@LINE-1]]: k 96 grid 2 #0=5
}

void arguments(int n, int threads, const int *p) {
  mixed<<<1, 32>>>({4, 2}, true, {1.f, 99, {1, n, 3, n}, nullptr}, p);
  // CHECK: attributes.cu:[[@LINE-1]]: mixed 32 grid 1 #0=4 #0+4=2 #1=1 #2+8=99 #2+16=1 #2+24=3 #2+32=0
  elsewhere<<<1, 32>>>(2.f, 6);
  // CHECK: attributes.cu:[[@LINE-1]]: elsewhere 32 grid 1 #1=6
  k<<<1, threads>>>(threads);
  // CHECK: attributes.cu:[[@LINE-1]]: k ? grid 1 #0=block.x>=threads.x
  k<<<n / 256, 256>>>(n);
  // CHECK: attributes.cu:[[@LINE-1]]: k 256 grid 1..8388607? #0>=256>=threads.x
  k<<<(n + 255) / 256, 256>>>(n);
  // CHECK: attributes.cu:[[@LINE-1]]: k 256 grid 1..8388607? #0>=1<=2147483392
  k<<<n, threads>>>(n * threads);
  // CHECK: attributes.cu:[[@LINE-1]]: k ? grid ? #0>=threads.x
  assert(n % 256 == 0 && n > 0);
  k<<<(n + 255) / 256, 256>>>(n);
  // CHECK: attributes.cu:[[@LINE-1]]: k 256 grid 1..8388607? #0>=256%256>=threads.x
  for (int offset = 0; offset < n; offset += 64)
    k<<<1, 32>>>(offset);
    // CHECK: attributes.cu:[[@LINE-1]]: k 32 grid 1 #0=0, k 32 grid 1 #0=64, k 32 grid 1 #0=128, k 32 grid 1 #0>=128<=2147483328%64
}
