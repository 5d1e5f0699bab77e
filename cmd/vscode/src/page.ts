// Shows the server's panel in a webview. The webview has no network: its
// requests come here as messages, so the panel works wherever the extension
// runs, and the token never reaches the page.

import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { escapeHTML, notice, noticeCommands } from "./notice";
import { below, type Server } from "./server";

/** What media/bridge.js sends. */
type Message =
  | { type: "request"; id: number; address: string; method: string; body?: string }
  | { type: "cancel"; id: number }
  | { type: "moved" | "loaded"; address: string }
  | { type: "open"; project: string; file: string; line: number }
  | { type: "save"; name: string; text: string };

export class Page {
  private readonly underWay = new Map<number, AbortController>();
  private readonly subscriptions: vscode.Disposable[];
  private drawing = 0;

  constructor(
    private readonly webview: vscode.Webview,
    private readonly where: "in-sidebar" | "in-editor",
    public address: string,
    private readonly server: Server,
    private readonly extensionPath: string,
  ) {
    webview.options = { enableScripts: true, enableCommandUris: noticeCommands, localResourceRoots: [] };
    this.subscriptions = [
      server.onDidChange(() => this.draw()),
      webview.onDidReceiveMessage((message: Message) =>
        this.receive(message).catch((error: unknown) => vscode.window.showErrorMessage(`jatlas: ${String(error)}`)),
      ),
    ];
    void this.draw();
  }

  dispose(): void {
    this.abandon();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  go(address: string): void {
    this.address = address;
    void this.webview.postMessage({ type: "go", address });
  }

  /** Ends the work for the page that the webview shows now. */
  private abandon(): void {
    this.drawing++;
    for (const request of this.underWay.values()) request.abort();
    this.underWay.clear();
  }

  private async draw(): Promise<void> {
    this.abandon();
    const [mine, state] = [this.drawing, this.server.state];
    const html = state.kind === "connected" ? await this.shell().catch((error: unknown) => notice({ kind: "failed", detail: String(error) })) : notice(state);
    if (mine === this.drawing) this.webview.html = html;
  }

  /** Returns the panel's shell with its stylesheet and scripts inside it, behind the bridge. */
  private async shell(): Promise<string> {
    const nonce = randomUUID();
    const get = async (address: string) => {
      const response = await this.server.request(address, { shell: true });
      if (response.status !== 200) throw new Error(`${address}: ${response.text}`);
      return response.text;
    };
    const script = (code: string) => `<script type="module" nonce="${nonce}">${code}</script>`;
    const page = await get("/ui/");
    const linked = (pattern: RegExp) => Promise.all([...page.matchAll(pattern)].map((match) => get(match[1] ?? "")));
    const [bridge, styles, scripts] = await Promise.all([
      readFile(path.join(this.extensionPath, "media", "bridge.js"), "utf8"),
      linked(/<link rel="stylesheet" href="([^"]+)">/g),
      linked(/<script type="module" src="([^"]+)">/g),
    ]);
    return `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; form-action 'none'; base-uri 'none'">
<style nonce="${nonce}">${styles.join("\n")}</style>${[bridge, ...scripts].map(script).join("\n")}</head>
<body class="${this.where}" data-address="${escapeHTML(this.address)}">${page.slice(page.indexOf("<body>") + "<body>".length)}`;
  }

  private async receive(message: Message): Promise<void> {
    switch (message.type) {
      case "request": {
        const { id, address, method, body } = message;
        const request = new AbortController();
        this.underWay.set(id, request);
        const response = await this.server.request(address, { method, body, signal: request.signal }).catch(() => undefined);
        if (this.underWay.get(id) !== request) return;
        this.underWay.delete(id);
        await this.webview.postMessage({ type: "response", id, response });
        return;
      }
      case "cancel":
        this.underWay.get(message.id)?.abort();
        return;
      case "moved":
        this.address = message.address;
        return;
      case "loaded":
        if (message.address !== this.address) this.go(this.address);
        return;
      case "open":
        return this.open(path.resolve(message.project, message.file), message.line);
      case "save": {
        const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
        const target = await vscode.window.showSaveDialog({ defaultUri: folder && vscode.Uri.joinPath(folder, path.basename(message.name)) });
        if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(message.text));
      }
    }
  }

  /** Opens the file by the path that the workspace knows it by, since the server's has its links resolved. */
  private async open(file: string, line: number): Promise<void> {
    let uri = vscode.Uri.file(file);
    for (const folder of vscode.workspace.workspaceFolders ?? []) {
      const relative = below(folder.uri.fsPath, file);
      if (relative !== undefined) uri = vscode.Uri.joinPath(folder.uri, relative);
    }
    const document = await vscode.workspace.openTextDocument(uri);
    const text = document.lineAt(Math.min(Math.max(line, 1), document.lineCount) - 1);
    const start = new vscode.Position(text.lineNumber, text.firstNonWhitespaceCharacterIndex);
    // From a tab, the file opens beside the panel and does not cover it.
    const beside = vscode.window.visibleTextEditors[0]?.viewColumn ?? vscode.ViewColumn.Beside;
    const viewColumn = this.where === "in-editor" ? beside : vscode.ViewColumn.Active;
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(start, start), viewColumn });
  }
}
