// The values of host code, as interned expressions over unknowns.
#ifndef COHORT_CHECKS_HOST_TERM_TERM_H
#define COHORT_CHECKS_HOST_TERM_TERM_H

#include "checks/domain/Budget.h"
#include "checks/domain/InternTable.h"
#include "checks/domain/Range.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Allocator.h"
#include <array>
#include <functional>
#include <optional>

namespace llvm {
class raw_ostream;
class Value;
} // namespace llvm

namespace cohort::host {

using domain::ceilDivide;
using domain::floorDivide;
using domain::Range;
using domain::Sign;
using domain::Wide;

enum class Op : uint8_t {
  Constant,
  /// An unknown within Term::Bounds. Its operands only record what it was
  /// computed from.
  Symbol,
  /// The address of Term::Source, or of a fresh allocation.
  Address,
  /// The initial bytes of the object that the first operand points to.
  Contents,
  /// The bytes of the constant Term::Source.
  Initializer,
  /// The bytes of its operand from byte Term::Value on.
  Part,
  /// The first operand's bytes, then the second's.
  Concat,
  /// A struct in registers.
  Tuple,
  /// A pointer plus a number of bytes.
  Offset,
  /// The second operand if the first holds, and else the third.
  Choice,
  Not,
  Equal,
  SignedLess,
  UnsignedLess,
  ZeroExtend,
  SignExtend,
  Truncate,
  Add,
  Sub,
  Mul,
  SDiv,
  UDiv,
  SRem,
  URem,
  Shl,
  LShr,
  AShr,
  And,
  Or,
  Xor,
};

/// The shared operation that \p Kind stands for, if there is one.
std::optional<Operation> operationOf(Op Kind);

inline bool isComparison(Op Kind) {
  return Kind == Op::Equal || Kind == Op::SignedLess ||
         Kind == Op::UnsignedLess;
}
inline bool isConversion(Op Kind) {
  return Kind == Op::ZeroExtend || Kind == Op::SignExtend ||
         Kind == Op::Truncate;
}
inline bool isShift(Op Kind) {
  return Kind == Op::Shl || Kind == Op::LShr || Kind == Op::AShr;
}

/// What a term depends on. A term has all the traits of its operands.
enum Trait : uint16_t {
  /// A havocked value. Unlike a free input, it may not take every value.
  Lost = 1 << 0,
  /// The GPU's model, or state that is set up elsewhere.
  Machine = 1 << 1,
  /// The number of multiprocessors.
  Processors = 1 << 2,
  /// The block size that the occupancy API suggests.
  Occupancy = 1 << 3,
  /// The largest block that a kernel can take.
  KernelBound = 1 << 4,
  /// The error code of a CUDA call.
  Status = 1 << 5,
  /// A parameter of the function that the run starts from.
  Parameter = 1 << 6,
  /// Memory behind such a parameter.
  Pointee = 1 << 7,
  /// Something that another file defines.
  Imported = 1 << 8,
  /// The result of a call or operation that was not followed.
  OpaqueResult = 1 << 9,
  /// See models/DeviceTable.h.
  FromDeviceTable = 1 << 10,
  /// How many blocks of some size fit on a multiprocessor.
  Residency = 1 << 11,
  /// It holds the address of a known object or function.
  Addresses = 1 << 12,
  /// It was havocked at a limit of the HostBudget: on loops, on calls, or on
  /// the size of a table, an object or a term.
  LongLoop = 1 << 13,
  CostlyCall = 1 << 14,
  LargeValue = 1 << 15,
};

constexpr unsigned OverBudget = LongLoop | CostlyCall | LargeValue;

/// The traits that say why a value is not known. An unknown that is derived
/// from the value keeps them.
constexpr unsigned InheritedTraits =
    Pointee | Imported | FromDeviceTable | OverBudget;

struct Term {
  Op Kind = Op::Constant;
  /// 0 for a run of bytes of any length.
  uint8_t Bits = 0;
  /// Signed overflow would be undefined.
  bool NoWrap = false;
  uint16_t Traits = 0;
  uint16_t Depth = 0;
  /// The number of leaves if it is a tree of choices between constants and
  /// addresses, else 0.
  uint16_t Alternatives = 0;
  /// In order of creation.
  uint32_t Id = 0;
  /// The greatest Id among the symbols and allocations in it.
  uint32_t Newest = 0;
  /// A constant, sign-extended; or an object's size, if known.
  int64_t Value = 0;
  std::array<const Term *, 3> Ops = {};
  /// For a symbol, the function that returned it, or the call that allocated
  /// what it points to.
  const llvm::Value *Source = nullptr;
  const Range *Bounds = nullptr;
  /// The terms whose newest operand this is.
  mutable InternTable<Term> Users;

  // These belong to the PathPool, and hold for the path that it looked at last.
  mutable const Range *Refined = nullptr;
  mutable uint32_t CacheStamp = 0;
  mutable uint32_t CacheSlot = 0;

  bool is(Op K) const { return Kind == K; }
  bool isConstant() const { return Kind == Op::Constant; }
  bool equals(int64_t N) const { return isConstant() && Value == N; }
  bool has(unsigned Mask) const { return (Traits & Mask) != 0; }
  /// Its value does not follow from those of other terms.
  bool isLeaf() const { return Kind == Op::Symbol || Kind == Op::Part; }
  /// It is a choice, or integer arithmetic or logic on its operands.
  bool isComputed() const {
    return is(Op::Choice) || is(Op::Not) || is(Op::Sub) || operationOf(Kind);
  }
  /// The pointer that it is an offset from.
  const Term *base() const { return Kind == Op::Offset ? Ops[0] : this; }
};

/// Prints an expression such as `(add $3 1)`, in which $3 is the unknown with
/// that Id.
llvm::raw_ostream &operator<<(llvm::raw_ostream &Out, const Term &T);

/// The \p Bits wide result of an operation on \p From wide operands, unless it
/// is undefined.
std::optional<int64_t> compute(Op Kind, unsigned Bits, unsigned From, int64_t A,
                               int64_t B);

/// Whether a signed sum or product does not fit.
bool overflows(Op Kind, int64_t A, int64_t B, unsigned Bits);

/// Calls \p Visit once for each term in \p Root, and goes on to its operands if
/// that returns true.
void walk(const Term *Root, llvm::function_ref<bool(const Term *)> Visit);

using LeafSet = llvm::SmallSetVector<const Term *, 8>;

/// Returns the number of terms that it looked at.
size_t addLeaves(const Term *T, LeafSet &Leaves);

/// Makes simplified terms. Equal expressions are one term.
class TermPool {
public:
  /// Takes an Op::Initializer, a byte offset and a width. Returns the value
  /// there, or null.
  std::function<const Term *(const Term *, int64_t, unsigned)> ReadInitializer;

  const Term *constant(int64_t Value, unsigned Bits = 64);
  const Term *boolean(bool Value) { return constant(Value, 1); }
  const Term *symbol(unsigned Bits, unsigned Traits,
                     const llvm::Value *Source = nullptr,
                     llvm::ArrayRef<const Term *> From = {});
  const Term *symbol(unsigned Bits, unsigned Traits, const Range &Bounds,
                     const Term *From = nullptr);
  const Term *allocate(int64_t Size, const llvm::Value *Source = nullptr);
  const Term *address(const llvm::Value *Source, int64_t Size);
  const Term *contents(const Term *Base, const Term *Epoch, unsigned Traits);
  const Term *initializer(const llvm::Value *Source);
  const Term *tuple(llvm::ArrayRef<const Term *> Items);

  const Term *binary(Op Kind, const Term *A, const Term *B,
                     bool NoWrap = false);
  const Term *convert(Op Kind, const Term *A, unsigned Bits);
  const Term *negation(const Term *A);
  const Term *choice(const Term *If, const Term *Then, const Term *Else);
  const Term *both(const Term *A, const Term *B);
  const Term *either(const Term *A, const Term *B);
  const Term *offset(const Term *Pointer, const Term *Bytes);
  const Term *offset(const Term *Pointer, int64_t Bytes);
  const Term *offsetOf(const Term *Pointer);
  const Term *part(const Term *Whole, int64_t Offset, unsigned Bits);
  const Term *concat(const Term *Low, const Term *High);
  const Term *element(const Term *Tuple, unsigned Index, unsigned Bits);

  uint32_t nextId() const { return Count; }

  /// The steps that the whole run has taken: see HostBudget.
  size_t Work = 0;

private:
  Term *create(const Term &Shape);
  const Term *intern(const Term &Shape);
  const Term *node(Op Kind, unsigned Bits, std::array<const Term *, 3> Ops,
                   int64_t Value = 0, bool NoWrap = false);
  const Term *simplifyLogic(Op Kind, const Term *A, const Term *B);
  const Term *simplifyPointers(Op Kind, const Term *A, const Term *B);
  const Term *simplifyWithConstant(Op Kind, const Term *A, const Term *B,
                                   bool NoWrap);
  const Term *makePart(const Term *Whole, int64_t Offset, unsigned Bits);

  llvm::BumpPtrAllocator Arena;
  /// The terms with no operands.
  InternTable<Term> Leaves;
  llvm::DenseMap<std::tuple<const Term *, int64_t, unsigned>, const Term *>
      Parts;
  llvm::DenseMap<std::pair<const Term *, const Term *>, const Term *> Unions;
  uint32_t Count = 1;
};

} // namespace cohort::host

#endif
