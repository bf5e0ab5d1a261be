#include "tool/command/Architecture.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cohort {

std::optional<Architecture> Architecture::parse(StringRef Name) {
  for (StringRef Prefix : {"sm_", "compute_", "lto_"})
    if (Name.consume_front(Prefix))
      break;
  Architecture Result;
  if (Name.consumeInteger(10, Result.Number) || Result.Number < 50 ||
      Result.Number > 299)
    return std::nullopt;
  if (Name == "a" || Name == "f")
    Result.Suffix = Name.front();
  else if (!Name.empty())
    return std::nullopt;
  return Result;
}

std::string Architecture::name() const {
  return "sm_" + utostr(Number) + std::string(Suffix ? 1 : 0, Suffix);
}

bool Architecture::operator<(const Architecture &Other) const {
  auto Key = [](const Architecture &A) {
    return std::tuple(A.Number, A.Suffix == 'a', A.Suffix == 'f');
  };
  return Key(*this) < Key(Other);
}

/// What `nvcc --list-gpu-arch` prints, oldest first.
static std::vector<unsigned> supportedBy(const Toolkit &Cuda) {
  if (Cuda.Major >= 13)
    return {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};
  std::vector<unsigned> Numbers = {50, 52, 53, 60, 61, 62, 70,
                                   72, 75, 80, 86, 87, 89, 90};
  if (Cuda.Minor == 8)
    Numbers.insert(Numbers.end(), {100, 101, 120});
  if (Cuda.Minor >= 9)
    Numbers.insert(Numbers.end(), {100, 101, 103, 120, 121});
  return Numbers;
}

Expected<std::vector<Architecture>>
resolveArchitectures(ArrayRef<std::string> Names, const Toolkit &Cuda) {
  std::vector<Architecture> Result;
  for (const std::string &Name : Names) {
    if (Name == "native") {
      Result.push_back(TypicalArchitecture);
    } else if (Name == "all" || Name == "all-major") {
      std::vector<unsigned> Numbers = supportedBy(Cuda);
      for (unsigned Number : Numbers)
        if (Name == "all" || Number % 10 == 0 || Number == Numbers.front())
          Result.push_back({Number, 0});
    } else if (std::optional<Architecture> One = Architecture::parse(Name)) {
      Result.push_back(*One);
    } else {
      return createStringError("the command names an unknown architecture, '" +
                               Name + "'");
    }
  }
  if (Result.empty())
    Result.push_back({Cuda.Major >= 13 ? 75U : 52U, 0});
  sort(Result);
  Result.erase(unique(Result), Result.end());
  return Result;
}

} // namespace cohort
