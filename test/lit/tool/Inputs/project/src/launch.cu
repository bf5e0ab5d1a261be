__global__ void bounded(float* out);

void runBounded(float* out) { bounded<<<1, 256>>>(out); }
