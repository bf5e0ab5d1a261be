#include "tool/run/Unit.h"
#include "llvm/ADT/STLExtras.h"

namespace cohort::tool {

static auto keyOf(const Unit &U) {
  const Compilation &C = U.Compile;
  return std::tie(C.File, C.Architecture, C.Arguments, C.Directory, C.Cuda.Root,
                  C.ForNvcc);
}

void putInOrder(std::vector<Unit> &Units) {
  llvm::stable_sort(
      Units, [](const Unit &A, const Unit &B) { return keyOf(A) < keyOf(B); });
  Units.erase(
      llvm::unique(Units, [](const Unit &A,
                             const Unit &B) { return keyOf(A) == keyOf(B); }),
      Units.end());
}

} // namespace cohort::tool
