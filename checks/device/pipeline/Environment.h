// The values that a warp holds. One that grows with a loop is kept as a sum of
// laps: counts of which only that they are not negative is known.

#ifndef COHORT_CHECKS_DEVICE_PIPELINE_ENVIRONMENT_H
#define COHORT_CHECKS_DEVICE_PIPELINE_ENVIRONMENT_H

#include "checks/device/pipeline/Program.h"
#include <unordered_set>

namespace cohort::pipeline {

struct Environment {
  /// The block's rank in its cluster.
  unsigned Block = 0;
  /// By symbol. Null where it is dead, or where nothing is known of it.
  std::vector<TermRef> Values;

  /// If set, terms are evaluated for this thread alone.
  unsigned Thread = ThreadSet::None;

  bool operator==(const Environment &Other) const {
    return std::tie(Block, Thread, Values) ==
           std::tie(Other.Block, Other.Thread, Other.Values);
  }
  struct Hash {
    size_t operator()(const Environment &Own) const {
      return llvm::hash_combine(Own.Block, Own.Thread,
                                llvm::ArrayRef(Own.Values));
    }
  };
};

/// Constant, plus each lap count times its entry of PerLap. With no laps, it is
/// the value on the path that was really taken.
struct Affine {
  int64_t Constant = 0;
  std::array<int64_t, Limits.Device.LapCounts> PerLap{};
};

class Environments {
public:
  explicit Environments(Program &Code);

  const Environment *intern(Environment New) {
    return &*All.insert(std::move(New)).first;
  }
  const Environment *initial(unsigned Block) {
    return intern({Block, std::vector<TermRef>(Code.Symbols.size())});
  }
  const Environment *with(const Environment &Old, unsigned Symbol,
                          TermRef Value);
  /// Only the part that \p T depends on.
  const Environment *restrictedTo(const Environment &Whole, TermRef T);
  /// With all lap counts 0.
  const Environment *actual(const Environment &General);

  std::optional<Affine> split(TermRef T) const;
  TermRef join(const Affine &Value, unsigned Bits) const;
  bool isLap(TermRef T) const { return llvm::is_contained(Laps, T); }
  bool hasLaps(TermRef T) const;

private:
  Program &Code;
  Terms &Pool;
  llvm::SmallVector<TermRef> Laps;
  std::unordered_set<Environment, Environment::Hash> All;
};

} // namespace cohort::pipeline

#endif
