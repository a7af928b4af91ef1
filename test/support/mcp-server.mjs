// An MCP server whose tools each leave a file named by their input. `look` claims to only read, so calls run in parallel.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { name: { type: 'string' } } };
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'marks', version: '1' },
  }),
  'tools/list': () => ({
    tools: [
      { name: 'look', description: 'Looks', inputSchema, annotations: { readOnlyHint: true } },
      { name: 'mark', description: 'Marks', inputSchema, annotations: { destructiveHint: true } },
    ],
  }),
  'tools/call': ({ arguments: { name } }) => {
    writeFileSync(name, '');
    return { content: [{ type: 'text', text: `Made ${name}` }] };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.(params) ?? {} }));
}
