// State in a local struct whose arrays keep it out of registers.
// RUN: %expect %s
#define tid threadIdx.x

struct Agent {
  int items[4];
  int *tile;
  int count;
  __device__ void keep(int value) { items[value & 3] = value; }
  __device__ void put(int at) { tile[tid] = items[at & 3]; }
};

// The store goes to shared memory, so it cannot change the size.
__global__ void throughMember(const int *sizes, const int *data) {
  __shared__ int tile[64];
  Agent agent;
  agent.tile = tile;
  int size = sizes[blockIdx.x];
  agent.keep(data[tid]);
  agent.put(data[0]);
  if (size > 0) __syncthreads();
}
__global__ void ownCount(const int *data, int *out) {
  Agent agent;
  agent.count = tid;
  agent.keep(data[tid]);
  out[tid] = agent.items[data[0] & 3];
  if (agent.count < 32) __syncthreads(); // expect: divergent-sync only threads 0-31
}
__global__ void setByOne(const int *data, int *out) {
  Agent agent;
  if (tid == 0) agent.count = 1;
  agent.keep(data[tid]);
  out[tid] = agent.items[data[0] & 3];
  if (agent.count) __syncthreads(); // unknown
}
__global__ void wordByWord(const int *data, int n) {
  Agent agent;
  agent.count = 1;
  for (int i = 0; i < n; ++i) reinterpret_cast<int *>(&agent)[i] = data[tid];
  if (agent.count) __syncthreads(); // unknown
}

void run(int *a, int *b, int n) {
  throughMember<<<n, 64>>>(a, b);
  ownCount<<<n, 64>>>(a, b);
  setByOne<<<n, 64>>>(a, b);
  wordByWord<<<n, 64>>>(a, n);
}

// An array member's constructor loops over it.
struct Cell {
  int value;
  __device__ Cell() : value(0) {}
};
struct Scheduler {
  int *tile;
  Cell cells[200];
};
__global__ void constructed(const int *sizes) {
  __shared__ int tile[64];
  Scheduler scheduler;
  scheduler.tile = tile;
  int size = sizes[blockIdx.x];
  scheduler.tile[tid] = scheduler.cells[0].value;
  if (size > 0) __syncthreads();
}
void runConstructed(int *a) { constructed<<<8, 64>>>(a); }

// A cast of one member can reach all of that member, and no other.
struct Fragment {
  int *tile;
  struct {
    int words[8];
    int last;
  } part;
};
template <bool Inside> __global__ void castMember(const int *sizes, int n) {
  __shared__ int tile[64];
  Fragment fragment;
  fragment.tile = tile;
  fragment.part.last = 1;
  int size = sizes[blockIdx.x];
  for (int i = 0; i < n; ++i) reinterpret_cast<int *>(&fragment.part)[i] = tid;
  fragment.tile[tid] = 0;
  if (!Inside && size > 0) __syncthreads();
  if (Inside && fragment.part.last) __syncthreads(); // unknown
}
void runCast(int *a, int n) {
  castMember<false><<<8, 64>>>(a, n);
  castMember<true><<<8, 64>>>(a, n);
}

// Parts of one dynamic buffer: a loop over one leaves the others alone.
struct Layout {
  int before[8];
  int flag;
  int after[8];
};
template <int Trips> __global__ void carved(const int *data, int n) {
  extern __shared__ char bytes[];
  Layout &parts = *reinterpret_cast<Layout *>(bytes);
  if (tid == 0) parts.flag = data[0];
  __syncthreads();
  if (tid == 0) {
    int *low = reinterpret_cast<int *>(bytes);
    for (int i = 0; i < Trips; ++i) low[i] = data[i];
    for (int i = 0; i < n; ++i) parts.after[i] = data[i];
  }
  if (Trips == 8 && parts.flag) __syncthreads();
  if (Trips == 9 && parts.flag) // expect: missing-sync
    __syncthreads(); // unknown
}
template <int Mask> __global__ void carvedByMask(const int *data) {
  extern __shared__ char bytes[];
  Layout &parts = *reinterpret_cast<Layout *>(bytes);
  if (tid == 0) parts.flag = data[0];
  __syncthreads();
  if (tid == 0) reinterpret_cast<int *>(bytes)[data[1] & Mask] = 0;
  if (Mask == 7 && parts.flag) __syncthreads();
  if (Mask == 15 && parts.flag) __syncthreads(); // unknown
}
void runCarved(int *a, int n) {
  carved<8><<<1, 64, 512>>>(a, n);
  carved<9><<<1, 64, 512>>>(a, n);
  carvedByMask<7><<<1, 64, 512>>>(a);
  carvedByMask<15><<<1, 64, 512>>>(a);
}
