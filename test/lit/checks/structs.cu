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
