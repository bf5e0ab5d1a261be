// A temporary folder, and helpers for results that may be errors.
#ifndef COHORT_TEST_UNIT_COMMAND_SCRATCH_H
#define COHORT_TEST_UNIT_COMMAND_SCRATCH_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include "gmock/gmock.h"

namespace cohort {

using Words = std::vector<std::string>;

template <class T> std::string errorOf(llvm::Expected<T> Result) {
  return Result ? "(no error)" : llvm::toString(Result.takeError());
}

/// Fails the test if there is no value.
template <class T> T valueOf(llvm::Expected<T> Result) {
  if (Result)
    return std::move(*Result);
  ADD_FAILURE() << llvm::toString(Result.takeError());
  return {};
}

class Scratch {
public:
  Scratch() {
    llvm::SmallString<128> Made;
    llvm::SmallString<128> Real;
    EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("cohort-test", Made));
    EXPECT_FALSE(llvm::sys::fs::real_path(Made, Real));
    Root = std::string(Real);
  }
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch() { EXPECT_FALSE(llvm::sys::fs::remove_directories(Root)); }

  std::string operator/(const std::string &Name) const {
    return Root + "/" + Name;
  }

  /// Makes an executable file, and the folders that lead to it.
  std::string write(const std::string &Name, llvm::StringRef Text = "") const {
    std::string Path = *this / Name;
    EXPECT_FALSE(
        llvm::sys::fs::create_directories(llvm::sys::path::parent_path(Path)));
    std::error_code Failure;
    llvm::raw_fd_ostream(Path, Failure) << Text;
    EXPECT_FALSE(Failure);
    EXPECT_FALSE(llvm::sys::fs::setPermissions(Path, llvm::sys::fs::owner_all));
    return Path;
  }

  /// Makes as much of a toolkit as the search looks at.
  std::string toolkit(const std::string &Name, unsigned Version) const {
    write(Name + "/bin/nvcc");
    write(Name + "/include/crt/host_defines.h");
    write(Name + "/include/cuda.h",
          "#define CUDA_VERSION " + std::to_string(Version) + "\n");
    return *this / Name;
  }

  std::string Root;
};

} // namespace cohort

#endif
