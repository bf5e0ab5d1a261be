// RUN: %expect --checks=-cohort-global-race %s -- -arch=sm_90
#define tid threadIdx.x

__global__ void reverse(int *a) {
  __shared__ int s[128];
  s[tid] = a[tid];
  a[tid] = s[127 - tid]; // expect: missing-sync reads 's[
}
__global__ void ownElement(int *a) {
  __shared__ int s[128];
  s[tid] = a[tid];
  a[tid] = s[tid] + 1;
}
__global__ void broadcast(int *a) {
  __shared__ int first;
  if (tid == 0) first = a[0];
  a[tid] = first; // expect: missing-sync reads 'first' with no barrier since thread 0 writes it
}
__global__ void allWrite(int *a, int n) {
  __shared__ int same, any, who, last;
  same = n;
  a[tid] = same;
  if (a[tid] == n) any = 1;
  if (a[tid] == n) who = tid;
  last = a[tid] + tid; // expect: missing-sync writes 'last'
  __syncthreads();
  a[tid] = any + who + last;
}
__global__ void backEdge(const int *a, int *out, int n) {
  __shared__ int s[128];
  int sum = 0;
  for (int i = 0; i < n; i += 128) {
    s[tid] = a[i + tid]; // expect: missing-sync
    __syncthreads();
    for (int k = 0; k < 128; ++k) sum += s[k];
  }
  out[tid] = sum;
}
__global__ void twoBuffers(const int *a, int *out, int n) {
  __shared__ int s[2][128];
  int sum = 0, side = 0;
  for (int i = 0; i < n; ++i, side ^= 1) {
    s[side][tid] = a[i * 128 + tid];
    __syncthreads();
    sum += s[side][127 - tid];
  }
  s[side][tid] = sum;
  __syncthreads();
  out[tid] = s[side][0];
}
__global__ void afterLoop(const int *a, int *out) {
  __shared__ int s[128];
  int sum = 0;
  for (int i = 0; i < 5000; ++i) {
    __syncthreads();
    s[tid] = a[i * 128 + tid];
    __syncthreads();
    sum += s[127 - tid];
  }
  s[tid] = sum; // expect: missing-sync
  __syncthreads();
  out[tid] = s[0];
}
__global__ void histogram(const int *a, int *out) {
  __shared__ int early[128], plain[128], right[128];
  plain[tid] = right[tid] = 0;
  __syncthreads();
  early[tid] = 0;
  atomicAdd(&early[a[tid]], 1); // expect: missing-sync
  plain[a[tid]] += 1; // expect: missing-sync
  atomicAdd(&right[a[tid]], 1);
  __syncthreads();
  out[tid] = early[tid] + plain[tid] + right[tid];
}
__global__ void permutation(const int *a, int *out) {
  __shared__ int s[128];
  s[a[tid]] = tid;
  __syncthreads();
  out[tid] = s[tid];
}
__global__ void warps(int *a) {
  __shared__ int s[128], t[128], sums[4];
  s[tid] = t[tid] = a[tid];
  __syncwarp();
  int x = s[tid ^ 1];
  x += t[tid ^ 32]; // expect: missing-sync
  for (int gap = 16; gap > 0; gap /= 2) x += __shfl_xor_sync(~0u, x, gap);
  sums[tid / 32] = x;
  __syncthreads();
  a[tid] = sums[0];
}
__global__ void carved(float *a, int n, int width) {
  extern __shared__ float d[];
  float *first = d, *second = d + n;
  first[tid] = a[tid];
  __syncthreads();
  second[tid] = first[127 - tid];
  __syncthreads();
  first[tid * width] = second[0];
  a[tid] = first[(127 - tid) * width]; // expect: missing-sync
}
__global__ void behindFlag(int *a, int mode) {
  __shared__ int s[128];
  s[tid] = a[tid];
  if (mode != 3) __syncthreads();
  a[tid] = s[127 - tid]; // expect: missing-sync
}
__global__ void sameFlag(int *a, int mode) {
  __shared__ int s[128];
  if (mode) s[tid] = a[tid];
  if (mode) __syncthreads();
  if (mode) a[tid] = s[127 - tid];
}
__global__ void polled(int *a) {
  __shared__ volatile int ready, value;
  if (tid == 0) ready = 0;
  __syncthreads();
  if (tid == 0) {
    value = a[0];
    __threadfence_block();
    ready = 1;
  } else if (tid == 32) {
    while (!ready) {}
    a[1] = value;
  }
}

// Launches that differ only in their dynamic shared size are two launches.
__global__ void bySize(int *a) {
  extern __shared__ int s[];
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  s[tid % (bytes / 4)] = tid; // expect: missing-sync
}

// No launch is in sight, and its rows are narrower than any guess.
__global__ void narrow(int *a) {
  __shared__ int s[16 * 16];
  for (int row = 0; row < 16; ++row) s[row * 16 + tid] = a[row * 999 + tid];
  __syncthreads();
  a[tid] = s[tid];
}

// With a block for each row, the loop has no second round.
template <bool Fewer> __global__ void byRows(int *a, int rows) {
  __shared__ int s[128];
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    if (Fewer) s[tid] = a[row + tid]; // expect: missing-sync
    else s[tid] = a[row + tid];
    __syncthreads();
    a[row + tid] = s[127 - tid];
  }
}

void run(int *a, int *b, int n, int width) {
  reverse<<<1, 128>>>(a);
  ownElement<<<1, 128>>>(a);
  broadcast<<<1, 128>>>(a);
  allWrite<<<1, 128>>>(a, n);
  backEdge<<<1, 128>>>(a, b, n);
  twoBuffers<<<1, 128>>>(a, b, n);
  afterLoop<<<1, 128>>>(a, b);
  histogram<<<1, 128>>>(a, b);
  permutation<<<1, 128>>>(a, b);
  warps<<<1, 128>>>(a);
  carved<<<1, 128, 8 * n>>>((float *)a, n, width);
  behindFlag<<<1, 128>>>(a, n);
  sameFlag<<<1, 128>>>(a, n);
  bySize<<<1, 128, 512>>>(a);
  bySize<<<1, 128, 256>>>(a);
  byRows<false><<<n, 128>>>(a, n);
  byRows<true><<<n / 2, 128>>>(a, n);
  for (int rows = 2; rows < 20; ++rows) byRows<false><<<rows, 128>>>(a, rows);
  polled<<<1, 128>>>(a);
}

// A block for each pair of batch and head, or one for every other pair.
template <bool Fewer> __global__ void byPairs(int *a, int batches, int heads) {
  __shared__ int s[128];
  for (int row = blockIdx.y; row < batches * heads; row += gridDim.y) {
    if (Fewer) s[tid] = a[row + tid]; // expect: missing-sync
    else s[tid] = a[row + tid];
    __syncthreads();
    a[row + tid] = s[127 - tid];
  }
}
void runPairs(int *a, int batches, int heads, int other) {
  byPairs<false><<<dim3(4, batches * heads), 128>>>(a, batches, heads);
  byPairs<true><<<dim3(4, batches * other), 128>>>(a, batches, heads);
}

// The second round needs a quotient of arguments to be above 1.
__global__ void batches(const float *in, float *out, long total, long rows, long columns) {
  __shared__ float tile[32][33];
  const long count = total / (rows * columns);
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  const int u = blockIdx.y * 32 + threadIdx.x, v = blockIdx.x * 32 + threadIdx.y;
  for (unsigned batch = blockIdx.z * 4; batch < blockIdx.z * 4 + 4 && batch < count; ++batch) {
    if (x < columns && y < rows)
      tile[threadIdx.y][threadIdx.x] = in[batch * rows * columns + y * columns + x]; // expect: missing-sync
    __syncthreads();
    if (v < columns && u < rows)
      out[batch * rows * columns + v * rows + u] = tile[threadIdx.x][threadIdx.y];
  }
}

void launchBatches(float *f, long total, long rows, long columns, dim3 grid) {
  batches<<<grid, dim3(32, 32)>>>(f, f, total, rows, columns);
}

// The block may be any power of two. That one thread cannot race is no excuse.
__global__ void swapNeighbours(int *a) {
  extern __shared__ int pairs[];
  pairs[tid] = a[tid];
  a[tid] = pairs[(tid ^ 1) % blockDim.x]; // expect: missing-sync reads 'pairs[
}
void launchPadded(int *a, int n) {
  int threads = 1;
  while (threads < n)
    threads *= 2;
  swapNeighbours<<<1, threads, threads * sizeof(int)>>>(a);
}
