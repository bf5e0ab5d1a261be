// A CUDA file is compiled twice.
#ifndef COHORT_CHECKS_LOWER_CLANG_SIDE_H
#define COHORT_CHECKS_LOWER_CLANG_SIDE_H

#include <cstdint>

namespace cohort {

enum class Side : uint8_t { Device, Host };

} // namespace cohort

#endif
