#include "checks/Engine.h"
#include "checks/lower/LoweredUnit.h"

using namespace llvm;

namespace cohort {

Error validate(const Options &) { return Error::success(); }

FileFacts analyseFile(LoweredUnit Unit, const Options &) {
  FileFacts Facts;
  Facts.File = Unit.File;
  Facts.Skipped = std::move(Unit.Skipped);
  Facts.Skipped.push_back({{Unit.File, 1, 1}, "no check is implemented"});
  Facts.UninstantiatedTemplates = Unit.UninstantiatedTemplates;
  return Facts;
}

ProjectReport joinFiles(ArrayRef<FileFacts> Files, ArrayRef<Options>) {
  ProjectReport Report;
  for (const FileFacts &File : Files)
    Report.Files.push_back({File.Skipped, File.Findings});
  return Report;
}

} // namespace cohort
