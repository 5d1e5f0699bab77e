// Finds or starts the jatlas server of this workspace, and talks to it.

import { type ChildProcess, spawn } from "node:child_process";
import { realpathSync } from "node:fs";
import * as http from "node:http";
import { homedir } from "node:os";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import * as vscode from "vscode";

const probeTimeout = 10_000;
const stopTimeout = 5000;
const tokenKey = "token";

/** Why there is no server. */
export type Obstacle = "disabled" | "no-java" | "untrusted" | "no-binary" | "needs-token" | "failed";

export type State =
  | { kind: "starting" }
  | { kind: "connected"; port: number; projects: string[] }
  | { kind: Obstacle; detail?: string };

interface Request {
  method?: string;
  body?: string;
  signal?: AbortSignal;
  /** Asks for a view's shell, as a browser's address bar would. */
  shell?: boolean;
}

interface Response {
  status: number;
  text: string;
}

/** Returns the path of file below folder, with "/", or undefined if it is not there. Links are followed. */
export function below(folder: string, file: string): string | undefined {
  const real = (name: string) => {
    try {
      return realpathSync.native(name);
    } catch {
      return name;
    }
  };
  const relative = path.relative(real(folder), real(file));
  const parts = relative.split(path.sep);
  return parts[0] === ".." || path.isAbsolute(relative) ? undefined : parts.join("/");
}

async function javaFolders(): Promise<string[]> {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
  const found = await Promise.all(
    folders.map((folder) => vscode.workspace.findFiles(new vscode.RelativePattern(folder, "**/{*.java,jatlas.toml}"), "**/node_modules/**", 1)),
  );
  return folders.filter((_, i) => found[i]?.length).map((folder) => folder.uri.fsPath);
}

export class Server {
  state: State = { kind: "starting" };
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private child: ChildProcess | undefined;
  private token: string | undefined;
  private turn = Promise.resolve();

  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly log: vscode.OutputChannel,
  ) {}

  /** Ends the server that was started here, if any, and looks for one afresh. Calls run one after another. */
  connect(): Promise<void> {
    return (this.turn = this.turn.then(async () => {
      this.become({ kind: "starting" });
      await this.end();
      this.become(await this.find().catch((error: unknown): State => ({ kind: "failed", detail: String(error) })));
    }));
  }

  /** Resolves when no attempt to connect is under way. */
  settled(): Promise<void> {
    return this.turn;
  }

  /** Ends the server that was started here. One that was only attached to runs on. */
  stop(): Promise<void> {
    return (this.turn = this.turn.then(() => this.end()));
  }

  /** Connects again if an attached server has gone, or if one has appeared while none could be started. */
  async recheck(): Promise<void> {
    const { state } = this;
    if (this.child || state.kind === "starting" || state.kind === "disabled") return;
    const found = await this.probe(vscode.workspace.getConfiguration("jatlas").get("port", 0));
    if (this.state === state && (found?.kind === "connected") !== (state.kind === "connected")) await this.connect();
  }

  async setToken(token: string): Promise<void> {
    await (token ? this.secrets.store(tokenKey, token) : this.secrets.delete(tokenKey));
    await this.connect();
  }

  /** Asks the panel. No other path of the server can be reached through here. */
  async request(address: string, request: Request = {}): Promise<Response> {
    const url = new URL(address, "http://panel");
    if (this.state.kind !== "connected" || !url.pathname.startsWith("/ui/")) throw new Error(`cannot ask for ${address}`);
    return this.send(this.state.port, url.pathname + url.search, request);
  }

  /** Returns the innermost served project that holds a file, and the file's path in it. */
  locate(file: string): { project: string; file: string } | undefined {
    const projects = this.state.kind === "connected" ? [...this.state.projects] : [];
    for (const project of projects.sort((a, b) => b.length - a.length)) {
      const relative = below(project, file);
      if (relative !== undefined) return { project, file: relative };
    }
    return undefined;
  }

  private become(state: State): void {
    this.state = state;
    this.changed.fire();
  }

  private async send(port: number, target: string, { method = "GET", body, signal, shell }: Request): Promise<Response> {
    const headers = {
      "Content-Type": "application/x-www-form-urlencoded",
      ...(shell ? {} : { "Jatlas-Panel": "1" }),
      // Whatever holds the port is asked for its health, and may be another program.
      ...(this.token && target !== "/health" ? { Authorization: `Bearer ${this.token}` } : {}),
    };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      http.request({ host: "127.0.0.1", port, path: target, method, headers, signal }, resolve).on("error", reject).end(body);
    });
    return { status: response.statusCode ?? 0, text: await text(response) };
  }

  /** Returns undefined unless jatlas listens on the port. */
  private async probe(port: number): Promise<State | undefined> {
    if (port === 0) return undefined;
    try {
      const signal = AbortSignal.timeout(probeTimeout);
      const health = await this.send(port, "/health", { signal });
      if ((JSON.parse(health.text) as { name?: string }).name !== "jatlas") return undefined;
      const listed = await this.send(port, "/ui/projects", { signal });
      return listed.status === 401 ? { kind: "needs-token" } : { kind: "connected", port, projects: JSON.parse(listed.text) as string[] };
    } catch {
      return undefined;
    }
  }

  private async find(): Promise<State> {
    const settings = vscode.workspace.getConfiguration("jatlas");
    if (!settings.get("enabled")) return { kind: "disabled" };
    this.token = (await this.secrets.get(tokenKey)) ?? process.env.JATLAS_TOKEN;
    const port = settings.get("port", 0);
    const [running, folders] = await Promise.all([this.probe(port), javaFolders()]);
    if (running?.kind === "needs-token") return running;
    const serves = (folder: string) =>
      running?.kind === "connected" && running.projects.some((project) => (below(project, folder) ?? below(folder, project)) !== undefined);
    if (running && folders.every(serves)) return running;
    if (folders.length === 0) return { kind: "no-java" };
    if (!vscode.workspace.isTrusted) return running ?? { kind: "untrusted" };
    // Another window's server may hold the port, for other projects.
    const started = await this.start(settings, folders, running ? 0 : port);
    return started.kind === "connected" ? started : (running ?? started);
  }

  private async start(settings: vscode.WorkspaceConfiguration, folders: string[], port: number): Promise<State> {
    const binary = (settings.get<string>("path", "") || "jatlas").replace(/^~(?=[/\\])/, homedir());
    const number = (name: string) => String(settings.get(name, 0));
    const args = [
      "serve", "--port", String(port), "--max-jars", number("maxJars"), "--threads", number("threads"),
      "--scan-timeout", number("scanTimeout") + "s", "--query-timeout", number("queryTimeout") + "s", ...folders,
    ];
    this.log.appendLine([binary, ...args].join(" "));
    // Not in the workspace, where Windows would look for the binary first.
    const child = spawn(binary, args, { cwd: homedir(), env: { ...process.env, JATLAS_TOKEN: this.token }, windowsHide: true });
    this.child = child;
    const outcome = await new Promise<number | State>((resolve) => {
      let output = "";
      const read = (chunk: string) => {
        this.log.append(chunk);
        output = (output + chunk).slice(-2000);
        const listening = /http:\/\/[^\s/]+:(\d+)\D/.exec(output);
        if (listening) resolve(Number(listening[1]));
      };
      child.stdout.setEncoding("utf8").on("data", read);
      child.stderr.setEncoding("utf8").on("data", read);
      child.on("error", (error: NodeJS.ErrnoException) => {
        resolve(error.code === "ENOENT" ? { kind: "no-binary", detail: binary } : { kind: "failed", detail: error.message });
      });
      child.on("close", (code, signal) => {
        const failed: State = { kind: "failed", detail: `${output.trim()}\njatlas ended with ${signal ?? `code ${code ?? 0}`}.`.trim() };
        resolve(failed);
        if (this.child !== child) return;
        this.child = undefined;
        if (this.state.kind === "connected") this.become(failed);
      });
    });
    if (typeof outcome === "number") return (await this.probe(outcome)) ?? { kind: "failed", detail: `Nothing answers on port ${outcome}.` };
    this.child = undefined;
    return outcome;
  }

  private async end(): Promise<void> {
    const child = this.child;
    this.child = undefined;
    if (!child) return;
    const overdue = setTimeout(() => child.kill("SIGKILL"), stopTimeout);
    await new Promise((resolve) => child.once("close", resolve).kill());
    clearTimeout(overdue);
  }
}
