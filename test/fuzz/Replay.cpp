// Stands in for libFuzzer: runs a target once on each file that is named.
#include "test/fuzz/Target.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

int main(int Argc, char **Argv) {
  ExitOnError Check("error: ", 2);
  if (Argc < 2)
    Check(createStringError("no input file"));
  for (const char *Path : ArrayRef(Argv + 1, Argc - 1)) {
    auto Input = MemoryBuffer::getFile(Path);
    if (!Input)
      Check(createFileError(Path, Input.getError()));
    StringRef Bytes = (*Input)->getBuffer();
    LLVMFuzzerTestOneInput(Bytes.bytes_begin(), Bytes.size());
  }
}
