// Drives an MCP server with the official TypeScript client. The argument is the
// JSON of {url} or {command, args}, with {calls} and perhaps a {revision} to pin.
// It prints the JSON of {revision, instructions, tools, results}.
import { createRequire } from "node:module";
import process from "node:process";

// The packages are installed in the working directory, not beside this file.
const require = createRequire(`${process.cwd()}/`);
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");
const { URL } = require("node:url");

const plan = JSON.parse(process.argv[2]);
const transport = plan.url
  ? new StreamableHTTPClientTransport(new URL(plan.url))
  : new StdioClientTransport({ command: plan.command, args: plan.args, env: process.env });
const client = new Client(
  { name: "jatlas-test", version: "1" },
  plan.revision ? { versionNegotiation: { mode: { pin: plan.revision } } } : {},
);
await client.connect(transport);

const results = [];
for (const call of plan.calls) {
  let result;
  do {
    result = await client.callTool(call, { onprogress: () => undefined });
  } while (result.content[0].text.includes("still-running"));
  results.push({ text: result.content[0].text, isError: result.isError === true });
}

const { tools } = await client.listTools();
process.stdout.write(
  JSON.stringify({
    revision: client.getNegotiatedProtocolVersion(),
    instructions: client.getInstructions(),
    tools: tools.map((tool) => tool.name),
    results,
  }),
);
await client.close();
