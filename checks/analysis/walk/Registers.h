// The terms of PTX's special registers for one launch.
#ifndef COHORT_CHECKS_ANALYSIS_WALK_REGISTERS_H
#define COHORT_CHECKS_ANALYSIS_WALK_REGISTERS_H

#include "checks/analysis/terms/Terms.h"
#include "checks/analysis/walk/Setting.h"
#include "llvm/ADT/StringMap.h"

namespace cohort {

class Registers {
public:
  Registers(Terms &Pool, const Setting &Launched);

  /// \p Name has no "%".
  TermRef read(llvm::StringRef Name);
  TermRef read(llvm::StringRef Name, unsigned Dimension);
  /// The value of an argument that the grid is made from, or null.
  TermRef partOfGrid(const ArgumentFact &Fact);
  /// The thread's linear index.
  TermRef rank() const { return Rank; }
  TermRef lane() const { return Lane; }

private:
  TermRef within(const Extent &Range, uint64_t Limit, Origin From,
                 uint16_t Traits);
  TermRef indexBelow(TermRef Limit, Scope Reach);
  TermRef gridExtent(const Setting &Launched, unsigned Dimension,
                     unsigned Size);
  void describeBlock(const Setting &Launched);
  void describeGrid(const Setting &Launched, unsigned Dimension);
  void set(llvm::StringRef Name, unsigned Dimension, TermRef Value);

  Terms &Pool;
  TermRef Rank;
  TermRef Lane;
  llvm::StringMap<TermRef> Known;
  std::array<std::array<TermRef, 2>, 3> GridFactors{};
};

} // namespace cohort

#endif
