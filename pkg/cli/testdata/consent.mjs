// Starts a server over stdio with the official TypeScript client, and makes
// calls. The argument is the JSON of {command, args, cwd, calls}, with perhaps a
// {revision} to pin and the {answer} that the user gives to an elicitation. With
// no answer, the client cannot elicit, and with no {roots}, folders, it has none.
// It prints the JSON of {asked, results}.
import { createRequire } from "node:module";
import process from "node:process";
import { pathToFileURL } from "node:url";

const require = createRequire(`${process.cwd()}/`);
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const { command, args, cwd, calls, revision, answer, roots } = JSON.parse(process.argv[2]);
const client = new Client(
  { name: "jatlas-test", version: "1" },
  {
    capabilities: { ...(answer ? { elicitation: {} } : {}), ...(roots ? { roots: {} } : {}) },
    ...(revision ? { versionNegotiation: { mode: { pin: revision } } } : {}),
  },
);
const asked = [];
if (answer) {
  client.setRequestHandler("elicitation/create", (request) => {
    asked.push(request.params.message);
    return { action: answer, content: {} };
  });
}
if (roots) {
  client.setRequestHandler("roots/list", () => ({ roots: roots.map((dir) => ({ uri: pathToFileURL(dir).href })) }));
}
await client.connect(new StdioClientTransport({ command, args, cwd, env: process.env }));

const results = [];
for (const call of calls) {
  let text;
  do {
    text = (await client.callTool(call)).content[0].text;
  } while (text.includes("Note (still-running)") || text.includes('"still-running"'));
  results.push(text);
}
process.stdout.write(JSON.stringify({ asked, results }));
await client.close();
