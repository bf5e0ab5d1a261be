// What nvcc accepts and Clang alone refuses.
// RUN: cohort-lower --print=device %s -- -rdc=true --extended-lambda | FileCheck %s
// RUN: cohort-lower --print=none %s -- -rdc=true --extended-lambda -std=c++20 \
// RUN:   -arch=sm_100a
// RUN: %if nvcc %{ nvcc --cuda %s -o %t -w -arch=sm_90 -rdc=true --extended-lambda %}
#include <type_traits>

#include <sm_60_atomic_functions.h>

#if !__NVCC__ || !__CUDACC__
#error The user's code sees nvcc.
#endif

// CHECK-DAG: @_ZZ6sharedvE4slot = internal addrspace(3) global %struct.Slot undef
// CHECK-DAG: @_ZZ16sharedInTemplateI4SlotEvvE5slots = {{.*}}addrspace(3) global [4 x %struct.Slot] undef
struct Slot {
  __device__ Slot() : value(1) {}
  int value;
};

// CHECK-LABEL: define {{.*}}@_Z6sharedv
// CHECK-NOT: call
// CHECK: store i32 2, {{.*}}@_ZZ6sharedvE4slot
__global__ void shared() {
  __shared__ Slot slot;
  extern __shared__ char sized[16];
  slot.value = 2;
  sized[0] = 1;
}
template <class T> __global__ void sharedInTemplate() {
  __shared__ T slots[4];
  [&] { slots[0].value = 3; }();
}
template __global__ void sharedInTemplate<Slot>();

struct EmptyOnDevice {
  __device__ EmptyOnDevice() {}
  __device__ ~EmptyOnDevice() {}
  int value;
};
__device__ EmptyOnDevice emptyOnDevice;
template <class T> __global__ void emptyOnHost() {
  union Storage {
    Storage() {}
    T values[4];
  };
  __shared__ Storage storage;
  storage.values[0] = emptyOnDevice.value;
}
template __global__ void emptyOnHost<int>();

constexpr char Rounding[] = ".rz";
// CHECK-LABEL: define {{.*}}@_Z8assemblyPj
// CHECK: asm sideeffect "mov.u32 $0, %laneid; mov.u32 $0, %tid.x;"
// CHECK: asm sideeffect "add.rz.f32 $0, $0, $0;"
// CHECK: asm sideeffect ".reg .pred %p;"
__global__ void assembly(unsigned *p) {
  asm volatile("mov.u32 %0, %laneid; mov.u32 %0, %%tid.x;" : "=r"(*p));
  asm volatile("add%1.f32 %0, %0, %0;" : "+f"(*(float *)p) : "C"(Rounding));
  asm volatile(".reg .pred %p;");
}

// CHECK-LABEL: define {{.*}}@_Z8builtinsPi
__managed__ int managed;
template <class T> __device__ T copyOf(T value) { return value; }
__global__ void __cluster_dims__() anyCluster();
__global__ void builtins(int *p) {
  auto index = threadIdx;
  register int sum = index.x + copyOf(blockDim).y + managed;
  int narrowed[] = {sizeof(sum) * sum};
  __stcs(p, __ldca(p) + narrowed[0]);
#if CUDART_VERSION >= 12080
  __nv_atomic_fetch_add(p, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
#endif
#pragma unroll
  p[1] = 0;
  switch (sum) {
  case 0:
    int jumpedOver = 1;
    p[2] = jumpedOver;
  case 1:
    shared<<<1, 32, 0, cudaStreamTailLaunch>>>();
  }
}

#define PASS(...) __VA_ARGS__
template <size_t Huge> __device__ void pragmaInArgument(int *p) {
  PASS({
#pragma unroll
    for (int i = 0; i < 2; ++i)
      p[i] = 0;
  })
}
template __device__ void pragmaInArgument<~size_t(0)>(int *);

int onHost();
__host__ __device__ int acrossSides() { return onHost(); }

struct Defaulted {
  __device__ Defaulted() = default;
  __device__ float operator()(int) const;
};
static_assert(std::is_same_v<std::invoke_result_t<Defaulted, int>, float>);

int host(float x, size_t n) {
  Defaulted onlyOnDevice;
  (void)onlyOnDevice;
  return min(n, n) + max(1, 2U) + isfinite(x) + managed;
}
