// Owns and interns the terms of one kernel at one block shape. DecisionDiagrams
// and Terms add the operations on them.

#ifndef COHORT_CHECKS_DEVICE_TERM_TERMSTORE_H
#define COHORT_CHECKS_DEVICE_TERM_TERMSTORE_H

#include "checks/device/term/UniformityAnalysis.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Allocator.h"

namespace cohort {

/// What an opaque term applies, where that is no function of the IR.
enum class Builtin : uint8_t { Operation, Sum, Resize, Part, TableLookUp };

/// The Identity of such a term. Those of the IR's functions are positive.
inline int64_t identityOf(Builtin Kind, int64_t Detail) {
  return INT64_MIN | uint64_t(Detail) << 3 | uint64_t(Kind);
}

class TermStore {
public:
  explicit TermStore(unsigned Threads);
  TermStore(const TermStore &) = delete;
  TermStore &operator=(const TermStore &) = delete;

  unsigned threads() const { return Threads; }
  const ThreadSet &everyone() const { return *True->Members; }
  Partitions &partitions() { return Classes; }
  /// The id of the next term.
  uint32_t size() const { return Count; }

  TermRef constant(int64_t Number, unsigned Bits);
  TermRef tabulate(unsigned Bits, llvm::function_ref<int64_t(unsigned)> Entry);
  TermRef truth(bool Holds) const { return Holds ? True : False; }
  bool never(TermRef A) const { return A == False; }
  TermRef members(const ThreadSet &Set);

  /// Describes an Input or an Unknown.
  struct Leaf {
    unsigned Bits = 32;
    Uniformity Uniform;
    Origin From = Origin::None;
    uint16_t Traits = 0;
    int64_t Min = INT64_MIN;
    int64_t Max = INT64_MAX;
    int Loop = NoLoop;
    /// A block index is below this.
    TermRef Bound = nullptr;
    /// It is one value for the whole run of the kernel.
    bool IsInvariant = false;
  };
  TermRef input(const Leaf &Spec);
  TermRef unknown(const Leaf &Spec);
  TermRef varying(unsigned Bits) {
    return unknown({Bits, Classes.perThread()});
  }
  /// An Unknown that is as uniform as all of \p Sources are.
  TermRef havoc(unsigned Bits, llvm::ArrayRef<TermRef> Sources);
  /// Any other kind, from its identifying fields.
  TermRef make(const Term &Shape);
  /// The same kind of term as \p Like, of other operands.
  TermRef withOperands(TermRef Like, llvm::ArrayRef<TermRef> Operands);
  /// The truth value that is just this condition.
  TermRef literal(TermRef Atom) { return decision(Atom, True, False); }
  /// A sum without its operands.
  TermRef fixedPartOf(TermRef Sum);
  TermRef tuple(llvm::ArrayRef<TermRef> Parts);
  TermRef opaque(int64_t Function, unsigned Bits, llvm::ArrayRef<TermRef> Of);

  Uniformity uniformity(TermRef A) { return Uniformities.of(A); }
  bool agreesOver(TermRef A, const ThreadSet &Group,
                  Scope Reach = Scope::Block) {
    Uniformity Found = uniformity(A);
    return Found.Reach >= Reach && Found.Threads->joins(Group);
  }
  bool agreesInTiles(TermRef A, unsigned Size) {
    return Classes.refines(Classes.tiles(Size), uniformity(A).Threads);
  }
  bool isUniform(TermRef A) { return uniformity(A).Threads->Classes == 1; }

protected:
  TermRef intern(const Term &Shape);
  /// Null if all entries are 0.
  const Table *table(llvm::function_ref<int64_t(unsigned)> Entry);
  /// A node of a decision diagram. The atom is newer than those below it.
  TermRef decision(TermRef Atom, TermRef Then, TermRef Else);
  size_t tableEntries() const { return Tables.size() * Threads; }

  TermRef True = nullptr;
  TermRef False = nullptr;

private:
  Term *allocate(const Term &Shape);
  TermRef leaf(TermKind Kind, const Leaf &Spec);

  unsigned Threads;
  uint32_t Count = 1;
  Partitions Classes;
  UniformityAnalysis Uniformities;
  llvm::BumpPtrAllocator Memory;
  /// The terms with no operands.
  InternTable<Term> Leaves;
  /// The latest constant of each hash, which spares most of them the index.
  std::array<TermRef, 512> Constants{};
  std::deque<Table> Tables;
  llvm::DenseMap<llvm::ArrayRef<int64_t>, const Table *> TableIndex;
  llvm::DenseMap<llvm::ArrayRef<uint32_t>, TermRef> SetIndex;
};

/// The free inputs that terms depend on, loads from global memory among them.
llvm::DenseSet<TermRef> inputsOf(llvm::ArrayRef<TermRef> Roots);
/// The conditions that a truth value is decided by.
llvm::SmallSetVector<TermRef, 8> atomsOf(TermRef Truth);
/// Fills in Min, Max and Exact from the operands.
void computeRange(Term &T);
/// The range of A - B, with no wrapping around, if it can be told.
std::optional<std::pair<int64_t, int64_t>> differenceRange(TermRef A,
                                                           TermRef B);

} // namespace cohort

#endif
