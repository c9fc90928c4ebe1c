// A server on the official TypeScript SDK with one of each thing that
// mcp-conform checks. It leaves to the SDK all that the SDK will do.
import { completable, McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

serveStdio(() => {
  const s = new McpServer({ name: 'sample', version: '1' });
  const annotations = { readOnlyHint: true };
  const text = z.object({ text: z.string() });
  const reply = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: value });
  s.registerTool('echo', { description: 'Repeat a text.', annotations, inputSchema: text, outputSchema: text }, reply);
  s.registerTool('hello', { description: 'Say hello.', annotations, outputSchema: text }, () => reply({ text: 'Hello.' }));
  const read = (uri) => ({ contents: [{ uri: uri.href, text: 'Hello.' }] });
  s.registerResource('hello', 'memo://hello', {}, read);
  s.registerResource('day', new ResourceTemplate('memo://day/{day}', { list: undefined }), {}, read);
  s.registerPrompt('greet', { argsSchema: z.object({ who: completable(z.string(), () => ['Ann']) }) }, ({ who }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Greet ${who}` } }],
  }));
  return s;
});
