// The form of the two modules.
// RUN: cohort-lower --print=device %s -- --extended-lambda > %t
// RUN: FileCheck %s --check-prefix=DEVICE --implicit-check-not=optnone \
// RUN:   --implicit-check-not=noinline --implicit-check-not=llvm.lifetime < %t
// RUN: cohort-lower --print=host %s -- --extended-lambda \
// RUN:   | FileCheck %s --check-prefix=HOST
// RUN: cohort-lower --print=device %s -- --extended-lambda -DNDEBUG -arch=sm_100f \
// RUN:   | FileCheck %s --check-prefix=OTHER --implicit-check-not=__assert_fail

// DEVICE: define {{.*}}@_Z8uncalledv
__noinline__ inline __device__ void uncalled() { __syncthreads(); }

// DEVICE: define available_externally {{.*}}@_Z9elsewhereIiEvv
template <class T> inline __device__ void elsewhere() { __syncthreads(); }
extern template __device__ void elsewhere<int>();

// DEVICE: define weak_odr {{.*}}ptx_kernel void @_Z7boundedILi128EEvPi({{.*}} #[[BOUNDED:[0-9]+]]
// DEVICE: call {{.*}}__assert_fail
template <int N> __global__ void __launch_bounds__(N) bounded(int *p) {
  assert(p);
  elsewhere<int>();
}

// DEVICE: define internal ptx_kernel void @_Z5applyIZ3runPiEUlvE0_EvT_(
template <class F> __global__ void apply(F f) { f(); }

// DEVICE: define internal ptx_kernel void @_ZL5localPi(
// DEVICE: store i32 900,
// OTHER: store i32 1000,
// OTHER: store i32 1001,
static __global__ void local(int *p) {
#ifdef __CUDA_ARCH__
  p[0] = __CUDA_ARCH__;
#endif
#ifdef __CUDA_ARCH_FAMILY_SPECIFIC__
  p[1] = __CUDA_ARCH_FAMILY_SPECIFIC__ + 1;
#endif
}

// HOST: define {{.*}}__device_stub__bounded
// HOST: call {{.*}}@cudaLaunchKernel
// HOST: define {{.*}}@_Z3runPi
// HOST: call {{.*}}@__cudaPushCallConfiguration
void run(int *p) {
  bounded<128><<<1, 128>>>(p);
  [&] { local<<<1, 1>>>(p); }();
  apply<<<1, 1>>>([] __device__ { __syncthreads(); });
}

// HOST: define {{.*}}@_ZL6unusedv
static inline void unused() { local<<<1, 2>>>(nullptr); }

// DEVICE: attributes #[[BOUNDED]] = {{.*}}"nvvm.maxntid"="128"
// DEVICE: !"cohort.arch", i32 90}
// HOST-DAG: "cohort.kernel"="_Z7boundedILi128EEvPi"
// HOST-DAG: "cohort.kernel"="_Z5applyIZ3runPiEUlvE0_EvT_"
// HOST-DAG: "cohort.kernel"="_ZL5localPi"
