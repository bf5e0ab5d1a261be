// An error costs the function that it is in, and no other.
// RUN: not cohort-lower --print=device,host,info %s > %t.ll 2> %t.err
// RUN: FileCheck %s --implicit-check-not=skipped: < %t.err
// RUN: FileCheck %s --check-prefix=IR < %t.ll

// CHECK: recovery.cu:[[@LINE+1]]:10: skipped: the header 'absent.h' was not found
#include "absent.h"

// CHECK: recovery.cu:[[@LINE+1]]:25: skipped: 'bad' was not analysed: use of undeclared identifier 'typo'
__device__ void bad() { typo(); __syncthreads(); }

// CHECK: recovery.cu:[[@LINE+1]]:18: skipped: a declaration was left out: unknown type name 'Unknown'
struct Damaged { Unknown member; };

// CHECK: recovery.cu:[[@LINE+1]]:17: skipped: 'user' was not analysed: it uses a declaration that did not compile
__global__ void user(int *p) { Damaged d; *p = sizeof(d); }

// CHECK: recovery.cu:[[@LINE+1]]:{{.*}} 'onlyForInt' was not analysed: member reference base type 'int'
template <class T> __global__ void onlyForInt(T t) { t.field = 1; }

// CHECK: recovery.cu:[[@LINE+1]]:{{.*}} 'forAll' was not analysed: use of undeclared identifier 'nothing'
template <class T> __global__ void forAll(T *p) { *p = nothing; }

template <class T> __global__ void neverInstantiated(T *p) { *p = nothing; }

// CHECK: recovery.cu:[[@LINE+1]]:{{.*}} 'halfTyped' was not analysed: expected
__global__ void halfTyped(int *p) { if (*p > ) __syncthreads(); }

struct Fine { int field; };
__global__ void good() { bad(); __syncthreads(); }

// CHECK: recovery.cu:[[@LINE+1]]:{{.*}} 'badHost' was not analysed: use of undeclared identifier 'size'
void badHost() { good<<<1, size>>>(); }

void run(int *p) {
  onlyForInt<<<1, 1>>>(1);
  onlyForInt<<<1, 1>>>(Fine{});
  forAll<<<1, 1>>>(p);
}

// IR: declare {{.*}}@_Z3badv
// IR: define {{.*}}@_Z10onlyForIntI4FineEvT_
// IR: define {{.*}}@_Z4goodv
// IR: device bad at {{.*}} user broken
// IR: define {{.*}}@_Z3runPi
