#include "tool/support/TimeTrace.h"
#include "tool/support/Files.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace cohort::tool {

/// Shorter events count only in the totals. This is Clang's default too.
static constexpr unsigned GranularityInMicroseconds = 500;

/// One for the process, like LLVM's profiler.
static std::vector<std::string> WorkerTraces;

void startTimeTrace() {
  timeTraceProfilerCleanup();
  WorkerTraces.clear();
  timeTraceProfilerInitialize(GranularityInMicroseconds, "cohort-tidy");
}

void addWorkerTimeTrace(StringRef Json) {
  if (!Json.empty())
    WorkerTraces.push_back(Json.str());
}

static json::Object parseTrace(StringRef Json) {
  json::Value Trace = cantFail(json::parse(Json));
  return std::move(*Trace.getAsObject());
}

static int64_t startOf(const json::Object &Trace) {
  return Trace.getInteger("beginningOfTime").value_or(0);
}

std::string ownTimeTrace() {
  if (!timeTraceProfilerEnabled())
    return "";
  SmallString<0> Own;
  raw_svector_ostream Out(Own);
  timeTraceProfilerWrite(Out);
  if (WorkerTraces.empty())
    return std::string(Own);
  json::Object Whole = parseTrace(Own);
  for (StringRef Json : WorkerTraces) {
    json::Object Worker = parseTrace(Json);
    int64_t Delay = startOf(Worker) - startOf(Whole);
    for (json::Value &Event : *Worker.getArray("traceEvents")) {
      json::Value &Time = (*Event.getAsObject())["ts"];
      Time = Time.getAsInteger().value_or(0) + Delay;
      Whole.getArray("traceEvents")->push_back(std::move(Event));
    }
  }
  return formatv("{0}", json::Value(std::move(Whole)));
}

Error writeTimeTrace(StringRef Path) {
  return writeFile(Path, ownTimeTrace() + "\n");
}

} // namespace cohort::tool
