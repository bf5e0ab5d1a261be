// The operators of a kernel's expressions.
#ifndef COHORT_TEST_ORACLE_ARITHMETIC_H
#define COHORT_TEST_ORACLE_ARITHMETIC_H

#include "test/oracle/Kernel.h"
#include <algorithm>

namespace oracle {

/// Wide enough to show that an int would overflow. Divisors are constants above
/// zero.
inline int64_t binary(Op Kind, int64_t A, int64_t B) {
  switch (Kind) {
  case Op::Add:
    return A + B;
  case Op::Subtract:
    return A - B;
  case Op::Multiply:
    return A * B;
  case Op::Divide:
    return A / B;
  case Op::Remainder:
    return A % B;
  case Op::ShiftRight:
    return A >> B;
  case Op::BitAnd:
    return A & B;
  case Op::BitOr:
    return A | B;
  case Op::BitXor:
    return A ^ B;
  case Op::Less:
    return A < B;
  case Op::UnsignedLess:
    return static_cast<uint32_t>(A) < static_cast<uint32_t>(B);
  case Op::LessOrEqual:
    return A <= B;
  case Op::Equal:
    return A == B;
  case Op::NotEqual:
    return A != B;
  case Op::And:
    return A && B;
  case Op::Or:
    return A || B;
  case Op::Min:
    return std::min(A, B);
  default:
    return std::max(A, B);
  }
}

} // namespace oracle

#endif
