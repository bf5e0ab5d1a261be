// Loads and stores. Local memory is followed value by value. For the rest, a
// load is a term of its address, and a shared access is an event.

#ifndef COHORT_CHECKS_DEVICE_SYMEX_MEMORYMODEL_H
#define COHORT_CHECKS_DEVICE_SYMEX_MEMORYMODEL_H

#include "checks/device/symex/ExecutionState.h"
#include "checks/device/symex/ValueModel.h"

namespace cohort {

class MemoryModel {
public:
  MemoryModel(ExecutionState &State, ValueModel &Values)
      : State(State), Values(Values), Out(State.Out), Plan(Out.Plan),
        Pool(Out.Pool), Layout(Plan.kernel().getDataLayout()) {}

  /// The threads \p Who execute an instruction that touches memory. Returns its
  /// result, or null if that is not known.
  TermRef execute(const llvm::Instruction &I, TermRef Who);
  /// The address of a local variable.
  TermRef allocate(const llvm::Value &Object, llvm::Type *Whole);
  uint64_t sizeOfLocal(uint64_t Address) const {
    return LocalSizes[addresses::Local.objectAt(Address)];
  }

private:
  Space spaceOf(const Access &A, TermRef Address) const;
  llvm::SmallVector<LocalMemory::Range>
  localRanges(const Access &A, TermRef Address, uint64_t Size = 0);
  Space exposureOf(const Access &A, TermRef Address) const;
  bool isPlainSharedLoad(const Access &A, TermRef Address) const;
  bool isPresumed(const Access &A, TermRef Address) const;
  bool readApart(const Access &A, TermRef Address, Stability Found,
                 TermRef Who) const;
  void noteIfDisturbed(const Access &A, TermRef Address, TermRef Who);
  Stability stabilityOf(const Access &A, TermRef Address) const;
  bool isTracked(const Access &A, Space Kind) const;
  TermRef ticket(const llvm::Instruction &I);
  TermRef resultInPipeline(const llvm::Instruction &I,
                           const Partition *Agreeing);
  TermRef loadLocal(const Access &A, TermRef Address, uint64_t Size,
                    TermRef Who);
  TermRef loadScalar(const Access &A, TermRef Address, uint64_t Size,
                     Origin From, TermRef Who);
  TermRef loadConstant(TermRef Address, uint64_t Size);
  TermRef load(const Access &A, llvm::Type *Whole, TermRef Who);
  void storeLocal(const Access &A, TermRef Address, llvm::Type *Whole,
                  TermRef Value, TermRef Who);
  void store(const Access &A, Prim Kind, const llvm::Value *Stored,
             TermRef Size, TermRef Who);
  void copy(llvm::ArrayRef<Access> Both, TermRef Size, TermRef Who);
  void recordAccess(const Access &A, Prim Kind, TermRef Address, TermRef Size,
                    TermRef Who, TermRef Value = nullptr);

  ExecutionState &State;
  ValueModel &Values;
  Trace &Out;
  const KernelPlan &Plan;
  Terms &Pool;
  const llvm::DataLayout &Layout;
  std::vector<uint64_t> LocalSizes;
  /// Counts the loads from memory that the kernel writes.
  int64_t Visits = 0;
};

} // namespace cohort

#endif
