#include "tool/driver/Commands.h"
#include "tool/support/Text.h"

using namespace llvm;
using namespace cohort;

static bool isGiven(const cl::Option &Option) {
  return Option.getNumOccurrences() > 0;
}

static Error checkExcludes(const cl::Option &Mode,
                           ArrayRef<const cl::Option *> Others) {
  for (const cl::Option *Other : Others)
    if (isGiven(Mode) && isGiven(*Other))
      return createStringError("--" + Mode.ArgStr + " does not go with --" +
                               Other->ArgStr);
  return Error::success();
}

/// A flag that would do nothing is a mistake to point out.
static Error checkUsage(const Flags &G) {
  if (isGiven(G.Depfile) && G.EmitFacts.empty())
    return createStringError("--depfile needs --emit-facts");
  if (!(G.Timeout >= 0))
    return createStringError("--timeout takes 0 or more seconds");
  for (const Flags::Text *Path : {&G.BuildPath, &G.Baseline, &G.WriteBaseline,
                                  &G.EmitFacts, &G.ExportFixes})
    if (isGiven(*Path) && Path->empty())
      return createStringError("the value of '" + Path->ArgStr + "' is empty");
  if (Error Failure = checkExcludes(G.Config, {&G.ConfigFile}))
    return Failure;
  if (Error Failure = checkExcludes(
          G.EmitFacts, {&G.Join, &G.Lsp, &G.Fix, &G.ExportFixes, &G.Baseline,
                        &G.WriteBaseline, &G.Diff, &G.LineFilter, &G.Form}))
    return Failure;
  // These shape the facts, so they belong to the step that writes them.
  return checkExcludes(G.Join,
                       {&G.Shard, &G.Architecture, &G.Lsp, &G.CudaPath});
}

static Expected<bool> run(const Flags &Given) {
  if (Error Failure = checkUsage(Given))
    return Failure;
  if (Given.ListChecks || Given.DumpConfig || isGiven(Given.Explain))
    return describe(Given);
  if (Given.Lsp)
    return runServer(Given);
  return Given.EmitFacts.empty() ? runChecks(Given) : emitFacts(Given);
}

int main(int Argc, char **Argv) {
  static Flags Given;
  if (!Given.parse(Argc, Argv))
    return 2;
  Expected<bool> Passes = run(Given);
  if (!Passes) {
    tell("error", toString(Passes.takeError()));
    return 2;
  }
  outs().flush();
  if (outs().has_error()) {
    tell("error", "cannot write the report: " + outs().error().message());
    outs().clear_error();
    return 2;
  }
  return *Passes ? 0 : 1;
}
