// A run from main knows the globals' values, and takes the command line as free.
// RUN: cohort-launches %s | FileCheck %s --match-full-lines --implicit-check-not={{.}}
#include <cstring>

__global__ void k() {}
int width = 64;

static bool hasFlag(int count, char **words, const char *flag) {
  bool found = false;
  for (int i = 1; i < count; ++i)
    found |= std::strcmp(words[i], flag) == 0;
  return found;
}

int main(int argc, char **argv) {
  k<<<1, width>>>();
  // CHECK: program.cu:[[@LINE-1]]: k 64
  if (hasFlag(argc, argv, "--wide"))
    width = 512;
  k<<<1, width>>>();
  // CHECK: program.cu:[[@LINE-1]]: k 64, k 512
}
