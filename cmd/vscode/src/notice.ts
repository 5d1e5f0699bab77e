// What a webview and the status bar say while there is no server.

import { randomUUID } from "node:crypto";
import type { Obstacle } from "./server";

type Kind = Obstacle | "starting";

interface Wording {
  title: string;
  /** HTML. */
  advice: string;
  buttons: [label: string, command: string][];
}

const settings: [string, string] = ["Open the settings", "jatlas.openSettings"];
const retry: [string, string] = ["Try again", "jatlas.reconnect"];

export const wordings: Record<Kind, Wording> = {
  starting: { title: "Starting jatlas…", advice: "", buttons: [] },
  disabled: { title: "jatlas is turned off", advice: "Turn on <code>jatlas.enabled</code> to use it here.", buttons: [settings] },
  "no-java": { title: "No Java project is open", advice: "Open a folder that holds Java source.", buttons: [retry] },
  untrusted: {
    title: "This workspace is not trusted",
    advice: "Importing a project runs its build, so jatlas starts only in a trusted workspace.",
    buttons: [["Manage trust", "workbench.trust.manage"]],
  },
  "no-binary": {
    title: "The jatlas binary was not found",
    advice:
      "Unpack a release archive, or run <code>go install ./cmd/jatlas</code> in a clone of jatlas. " +
      "Then put the binary on <code>PATH</code>, or name it in <code>jatlas.path</code>. This was tried:",
    buttons: [settings, retry],
  },
  "needs-token": {
    title: "The server wants its token",
    advice: "It was started with <code>--token</code> or <code>JATLAS_TOKEN</code>.",
    buttons: [["Enter the token", "jatlas.setToken"]],
  },
  failed: { title: "jatlas is not running", advice: "", buttons: [retry, ["Show the log", "jatlas.showLog"], settings] },
};

/** The commands that a notice's buttons run. */
export const noticeCommands = Object.values(wordings).flatMap(({ buttons }) => buttons.map(([, command]) => command));

export function escapeHTML(text: string): string {
  return text.replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
}

export function notice({ kind, detail }: { kind: Kind; detail?: string }): string {
  const { title, advice, buttons } = wordings[kind];
  const nonce = randomUUID();
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'">
<style nonce="${nonce}">
body { max-width: 420px; margin: 16px auto; line-height: 1.5; }
h1 { font-size: 1.1em; font-weight: 600; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
a, a:hover { display: block; margin-top: 8px; padding: 4px; border-radius: 4px; text-align: center; text-decoration: none;
  background: var(--vscode-button-background); color: var(--vscode-button-foreground); }
a + a, a + a:hover { background: var(--vscode-button-secondaryBackground); color: var(--vscode-button-secondaryForeground); }
</style></head><body><h1>${title}</h1><p>${advice}</p><pre>${escapeHTML(detail ?? "")}</pre>
${buttons.map(([label, command]) => `<a href="command:${command}">${label}</a>`).join("")}</body></html>`;
}
