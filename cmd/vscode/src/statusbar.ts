import * as vscode from "vscode";
import { wordings } from "./notice";
import type { Server } from "./server";

const pollEvery = 3000;

/** What /ui/state answers. */
interface ProjectState {
  index: string;
  jdtls: string;
  work: string;
  problem: string;
}

/** Shows the state of the active file's project, and notices a server that comes or goes. */
export function statusBar(server: Server, onClick: string): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("jatlas", vscode.StatusBarAlignment.Left);
  item.name = "jatlas";
  item.command = onClick;
  const say = (icon: string, tooltip: string) => {
    item.text = `$(${icon}) jatlas`;
    item.tooltip = tooltip;
  };

  async function update(): Promise<void> {
    const { state } = server;
    if (state.kind === "disabled" || state.kind === "no-java") item.hide();
    else item.show();
    if (state.kind !== "connected") {
      say(state.kind === "starting" ? "sync~spin" : "warning", wordings[state.kind].title);
      return;
    }
    const file = vscode.window.activeTextEditor?.document.uri.fsPath;
    const project = (file && server.locate(file)?.project) ?? "";
    const response = await server.request(`/ui/state?${new URLSearchParams({ project }).toString()}`, { signal: AbortSignal.timeout(pollEvery) });
    const { index, jdtls, work, problem } = JSON.parse(response.text) as ProjectState;
    if (server.state !== state) return;
    if (problem || jdtls === "failed") say("warning", problem || "JDT.LS has failed");
    else if (work) say("sync~spin", work);
    else say("type-hierarchy-sub", `Port ${state.port}. Index: ${index}. JDT.LS: ${jdtls}.`);
  }

  const poll = async () => {
    const answered = await update().then(() => true, () => false);
    if (!answered || server.state.kind !== "connected") await server.recheck();
  };
  const timer = setInterval(() => void poll(), pollEvery);
  const changes = server.onDidChange(() => update().catch(() => undefined));
  return vscode.Disposable.from(item, changes, new vscode.Disposable(() => clearInterval(timer)));
}
