// Uses Rote through the official TypeScript client, and prints what it saw.
// Arguments: the URL of a form with a field "Name", then the command that starts Rote.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

async function main(url: string, command: string, args: string[]): Promise<void> {
  const client = new Client({ name: "official", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: process.env as Record<string, string> }));
  let progress = 0;
  const call = async (name: string, given: Record<string, unknown>): Promise<Record<string, unknown>> => {
    const result = await client.callTool({ name, arguments: given }, undefined, { onprogress: () => progress++ });
    return result.structuredContent as Record<string, unknown>;
  };
  const { tools } = await client.listTools();
  const [guide] = (await client.readResource({ uri: "rote://guide" })).contents;
  const { id } = await call("create_macro", {
    name: "Leads",
    startUrl: url,
    steps: [
      { type: "wait", value: 250 },
      {
        type: "type",
        target: { locators: [{ kind: "label", value: "Name" }] },
        value: "{{name}}",
        options: { pressEnter: true },
      },
    ],
  });
  const { status } = await call("run_macro", { id, data: [{ name: "Ana" }, { name: "Ben" }] });
  const { error } = await call("get_macro", { id: "nothing" });
  await client.close();
  console.log(
    JSON.stringify({
      tools: tools.map(({ name }) => name),
      guide: guide && "text" in guide ? guide.text : "",
      status,
      progress,
      error,
    }),
  );
}

const [url = "", command = "", ...args] = process.argv.slice(2);
main(url, command, args).catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
