// The jatlas extension. It holds no analysis: it shows the server's panel, and
// joins it to the editor's files and cursor.

import * as vscode from "vscode";
import { Page } from "./page";
import { Server } from "./server";
import { statusBar } from "./statusbar";

const viewId = "jatlas.panel";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("jatlas");
  const server = (running = new Server(context.secrets, log));
  let sidebar: Page | undefined;
  let tab: { panel: vscode.WebviewPanel; page: Page } | undefined;
  let sidebarStart = "/ui/";

  function showInTab(address: string): void {
    if (tab) {
      tab.page.go(address);
      tab.panel.reveal();
      return;
    }
    const panel = vscode.window.createWebviewPanel("jatlas.tab", "jatlas", vscode.ViewColumn.Active, { retainContextWhenHidden: true, enableFindWidget: true });
    const page = new Page(panel.webview, "in-editor", address, server, context.extensionPath);
    tab = { panel, page };
    panel.onDidDispose(() => {
      page.dispose();
      tab = undefined;
    });
  }

  /** Shows the calls of the declaration around the cursor: in the tab if it is in sight, else in the sidebar. */
  async function showCalls(show: "callers" | "callees"): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return;
    if (editor.document.isDirty) {
      const choice = await vscode.window.showWarningMessage("jatlas answers from the files as they are saved.", "Save and continue");
      if (!choice || !(await editor.document.save())) return;
    }
    await server.settled();
    const at = server.locate(editor.document.uri.fsPath);
    if (at) {
      const symbol = `${at.file}:${editor.selection.active.line + 1}`;
      const address = `/ui/graph?${new URLSearchParams({ project: at.project, symbol, show }).toString()}`;
      if (tab?.panel.visible) {
        showInTab(address);
        return;
      }
      sidebarStart = address;
      sidebar?.go(address);
    } else if (server.state.kind === "connected") {
      void vscode.window.showWarningMessage(`This file is in none of the projects that jatlas serves: ${server.state.projects.join(", ")}.`);
      return;
    }
    await vscode.commands.executeCommand(`${viewId}.focus`);
  }

  async function askForToken(): Promise<void> {
    const token = await vscode.window.showInputBox({ prompt: "The server's token. Leave it empty to forget the stored one.", password: true });
    if (token !== undefined) await server.setToken(token.trim());
  }

  const commands: Record<string, () => unknown> = {
    showCallers: () => showCalls("callers"),
    showCallees: () => showCalls("callees"),
    openTab: () => showInTab(sidebar?.address ?? tab?.page.address ?? "/ui/"),
    reconnect: () => server.connect(),
    setToken: askForToken,
    showLog: () => log.show(),
    openSettings: () => vscode.commands.executeCommand("workbench.action.openSettings", `@ext:${context.extension.id}`),
  };
  const provider: vscode.WebviewViewProvider = {
    resolveWebviewView(view) {
      const page = (sidebar = new Page(view.webview, "in-sidebar", sidebarStart, server, context.extensionPath));
      view.onDidDispose(() => {
        page.dispose();
        if (sidebar === page) sidebar = undefined;
      });
    },
  };
  context.subscriptions.push(
    log,
    statusBar(server, `${viewId}.focus`),
    vscode.window.registerWebviewViewProvider(viewId, provider, { webviewOptions: { retainContextWhenHidden: true } }),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`jatlas.${name}`, run)),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("jatlas") && server.connect()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.connect()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.connect()),
  );
  void server.connect();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
