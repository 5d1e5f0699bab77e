// The jatlas extension. It holds no analysis: it shows the server's panel, and
// joins it to the editor's files and cursor.

import * as vscode from "vscode";
import { Page } from "./page";
import { Server } from "./server";
import { statusBar } from "./statusbar";

const viewId = "jatlas.panel";
const mapPage = "/ui/map";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("jatlas");
  const server = (running = new Server(context.secrets, log));
  let sidebar: Page | undefined;
  let tab: { panel: vscode.WebviewPanel; page: Page } | undefined;
  let sidebarStart = mapPage;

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

  async function showInSidebar(address: string): Promise<void> {
    sidebarStart = address;
    sidebar?.go(address);
    await vscode.commands.executeCommand(`${viewId}.focus`);
  }

  /** Returns the address of a view for the active file's project. */
  function viewOfActiveProject(view: string): string {
    const file = vscode.window.activeTextEditor?.document.uri.fsPath;
    const project = file && server.locate(file)?.project;
    return project ? `${view}?${new URLSearchParams({ project }).toString()}` : view;
  }

  /** Shows a view of the declaration around the cursor: in the tab if it is in sight, else in the sidebar. */
  async function showAtCursor(view: string, parameters: Record<string, string> = {}): Promise<void> {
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
      const address = `${view}?${new URLSearchParams({ project: at.project, symbol, ...parameters }).toString()}`;
      if (tab?.panel.visible) showInTab(address);
      else await showInSidebar(address);
    } else if (server.state.kind === "connected") {
      void vscode.window.showWarningMessage(`This file is in none of the projects that jatlas serves: ${server.state.projects.join(", ")}.`);
    } else {
      await vscode.commands.executeCommand(`${viewId}.focus`);
    }
  }

  async function askForToken(): Promise<void> {
    const token = await vscode.window.showInputBox({ prompt: "The server's token. Leave it empty to forget the stored one.", password: true });
    if (token !== undefined) await server.setToken(token.trim());
  }

  const commands: Record<string, () => unknown> = {
    showCallers: () => showAtCursor("/ui/graph", { show: "callers" }),
    showCallees: () => showAtCursor("/ui/graph", { show: "callees" }),
    showFlow: () => showAtCursor(mapPage),
    showMap: () => showInTab(viewOfActiveProject(mapPage)),
    showStatus: () => showInSidebar(viewOfActiveProject("/ui/")),
    openTab: () => showInTab(sidebar?.address ?? tab?.page.address ?? mapPage),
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
    statusBar(server, "jatlas.showStatus"),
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
