// Uses notes-mcp through the official TypeScript client: in both eras, over both
// transports. .ci/clients runs it beside the client's node_modules, as
//
//   node client.mjs PROGRAM
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const program = process.argv[2];
const token = "a-token-for-this-test-only";

const transports = {
  stdio: async (t, args) => new StdioClientTransport({ command: program, args }),
  async http(t, args) {
    const server = spawn(program, [...args, "--http", "127.0.0.1:0"], { env: { NOTES_TOKEN: token } });
    t.after(() => server.kill());
    const [log] = await once(server.stderr, "data");
    const url = new URL(String(log).match(/http:\S+\/mcp/)[0]);
    return new StreamableHTTPClientTransport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
  },
};

for (const [name, transport] of Object.entries(transports)) {
  for (const [revision, mode] of [["2025-11-25", "legacy"], ["2026-07-28", { pin: "2026-07-28" }]]) {
    test(`${name} on ${revision}`, { timeout: 30_000 }, async (t) => {
      const dir = mkdtempSync(join(tmpdir(), "notes-"));
      const note = join(dir, "shed.md");
      writeFileSync(note, "# Shed\n\nRepainted the shed in May.\n");
      const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode }, capabilities: { elicitation: {} } });
      t.after(() => client.close());
      await client.connect(await transport(t, ["--dir", dir, "--write", "--cache", "off"]));
      t.after(() => rmSync(dir, { recursive: true }));
      assert.equal(client.getNegotiatedProtocolVersion(), revision);

      // Once it has listed the tools, the client checks each result against its output schema.
      assert.equal((await client.listTools()).tools.length, 14);
      const call = async (name, args) => {
        const result = await client.callTool({ name, arguments: args });
        assert.ok(!result.isError, result.content[0].text);
        return result.structuredContent;
      };
      const uri = "notes://shed";
      assert.ok((await client.listResources()).resources.some((r) => r.uri === uri));
      assert.equal((await call("search_notes", { query: "when did we repaint" })).hits[0].path, "shed.md");
      assert.match((await call("read_section", { path: "shed", heading: "shed" })).text, /in May/);
      for (const tool of ["get_outline", "read_note", "get_note", "get_links"]) await call(tool, { path: "shed" });
      for (const tool of ["list_notes", "list_tags"]) await call(tool, {});
      assert.match((await client.readResource({ uri })).contents[0].text, /in May/);
      const prompt = await client.getPrompt({ name: "summarize_note", arguments: { note_id: "shed" } });
      assert.match(prompt.messages[0].content.text, /in May/);

      const heard = new Promise((resolve) => client.setNotificationHandler("notifications/resources/updated", resolve));
      await (mode === "legacy" ? client.subscribeResource({ uri }) : client.listen({ resourceSubscriptions: [uri] }));
      const edited = performance.now();
      writeFileSync(note, "# Shed\n\nRepainted the shed in June.\n");
      assert.equal((await heard).params.uri, uri);
      t.diagnostic(`heard of an outside edit after ${Math.round(performance.now() - edited)} ms`);
      assert.match((await client.readResource({ uri })).contents[0].text, /in June/);

      let asked = "";
      client.setRequestHandler("elicitation/create", async ({ params }) => {
        asked = params.message;
        return { action: "accept", content: {} };
      });
      await call("delete_note", { path: "shed.md" });
      assert.match(asked, /shed\.md/);
      assert.ok(!existsSync(note));
    });
  }
}
