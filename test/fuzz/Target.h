// What a fuzz target defines, and how it fails.
#ifndef COHORT_TEST_FUZZ_TARGET_H
#define COHORT_TEST_FUZZ_TARGET_H

#include "llvm/Support/ErrorHandling.h"
#include <cstddef>
#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size);

inline void require(bool Holds, const char *Property) {
  if (!Holds)
    llvm::report_fatal_error(Property);
}

#endif
