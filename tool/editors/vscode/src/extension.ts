import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
let restarts: Promise<void> = Promise.resolve();

async function start(watcher: vscode.FileSystemWatcher): Promise<void> {
  const settings = vscode.workspace.getConfiguration("cohort");
  const command = settings.get<string>("path", "cohort-tidy");
  const args = ["--lsp", ...settings.get<string[]>("arguments", [])];
  // Plain C++ too: the server checks a .h if CUDA code includes it.
  const languages = ["cuda-cpp", "cuda", "cpp", "c"];
  client = new LanguageClient(
    "cohort",
    "Cohort",
    { command, args },
    {
      documentSelector: languages.map((language) => ({ scheme: "file", language })),
      synchronize: { fileEvents: watcher },
    },
  );
  try {
    await client.start();
  } catch (error: unknown) {
    void vscode.window.showErrorMessage(
      `Cohort could not start "${command}" (${String(error)}). Install it, or set cohort.path.`,
    );
  }
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
  client = undefined;
}

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const watcher = vscode.workspace.createFileSystemWatcher(
    "**/{.clang-tidy,compile_commands.json,*.cuh}",
  );
  // One at a time, and even if the last one failed.
  const restart = (): Promise<void> => {
    const next = (): Promise<void> => start(watcher);
    restarts = restarts.then(deactivate).then(next, next);
    return restarts;
  };
  context.subscriptions.push(
    watcher,
    vscode.commands.registerCommand("cohort.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("cohort")) {
        void restart();
      }
    }),
  );
  return restart();
}
