// The language server.
#ifndef COHORT_TOOL_LSP_SERVER_H
#define COHORT_TOOL_LSP_SERVER_H

#include "tool/lsp/Checker.h"

namespace cohort::tool::lsp {

/// Serves standard input until it ends or the client says to exit. Returns
/// whether the client shut the server down first.
bool serve(const ServerOptions &Opts);

} // namespace cohort::tool::lsp

#endif
