import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

let count = 0;
const nextId = (prefix) => `${prefix}_${String(++count).padStart(12, '0')}`;
const events = (list) => list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

const anthropic = {
  run: (command) => ({ tool: 'Bash', input: { command } }),
  encode(parts, { model }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const blocks = parts.flatMap(({ say, tool, input }, index) => [
      {
        type: 'content_block_start',
        index,
        content_block: tool
          ? { type: 'tool_use', id: nextId('toolu'), name: tool, input: {} }
          : { type: 'text', text: '' },
      },
      {
        type: 'content_block_delta',
        index,
        delta: tool
          ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
          : { type: 'text_delta', text: say },
      },
      { type: 'content_block_stop', index },
    ]);
    return events([
      {
        type: 'message_start',
        message: { id: nextId('msg'), type: 'message', role: 'assistant', model, content: [], usage },
      },
      ...blocks,
      {
        type: 'message_delta',
        delta: { stop_reason: parts.some(({ tool }) => tool) ? 'tool_use' : 'end_turn' },
        usage,
      },
      { type: 'message_stop' },
    ]);
  },
};

const openai = {
  run: (cmd, unasked) => ({
    tool: 'exec_command',
    input: {
      cmd,
      yield_time_ms: 30_000,
      ...(!unasked && { sandbox_permissions: 'require_escalated', justification: 'It has to write' }),
    },
  }),
  encode(parts) {
    const response = { id: nextId('resp') };
    const items = parts.map(({ say, code, tool, namespace, input }) => {
      if (code) return { type: 'custom_tool_call', call_id: nextId('call'), name: 'exec', input: code };
      return tool
        ? { type: 'function_call', call_id: nextId('call'), name: tool, namespace, arguments: JSON.stringify(input) }
        : { type: 'message', id: nextId('msg'), role: 'assistant', content: [{ type: 'output_text', text: say }] };
    });
    return events([
      { type: 'response.created', response },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response },
    ]);
  },
};

/** A step that the model does not get past until the test says so. */
export function gate(step = { say: 'Finished.' }) {
  let open = () => {};
  let arrive = () => {};
  const opened = new Promise((resolve) => (open = resolve));
  const reached = new Promise((resolve) => (arrive = resolve));
  const wait = async () => {
    arrive();
    await opened;
    return step;
  };
  return Object.assign(wait, { open, reached });
}

/**
 * A model for Claude Code and Codex that follows scripts. A step is `{say}`, `{run}`, `{tool, input}`, `{fail}`,
 * `{code}` for Codex's code mode, a list of those for one reply, or a function of the request that gives one.
 */
export class ScriptedModel {
  #scripts = new Map();
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  /** Returns the prompt that sets these steps off, and the requests that they then get. */
  script(...steps) {
    const script = { prompt: `Do ${nextId('task')}`, steps, requests: [] };
    script.heard = () => JSON.stringify(script.requests.at(-1) ?? '');
    this.#scripts.set(script.prompt, script);
    return script;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** The script named by the newest thing that the user said. */
  #scriptFor(body) {
    const said = (body.messages ?? body.input).filter(({ role, type }) => role === 'user' || type === 'agent_message');
    const texts = said.flatMap(({ content }) =>
      typeof content === 'string' ? content : content.map(({ text }) => text),
    );
    return this.#scripts.get(
      texts
        .join('\n')
        .match(/Do task_\d{12}/g)
        ?.at(-1),
    );
  }

  async #serve(request, response) {
    const dialect = { '/v1/messages': anthropic, '/v1/responses': openai }[request.url.split('?')[0]];
    if (!dialect) return response.writeHead(404).end();
    const body = JSON.parse(await readText(request));
    // Side calls, such as for a title, carry no tools or ask for JSON.
    const hasTools = body.tools?.length > 0 || body.input?.some(({ tools }) => tools?.length > 0);
    const script = hasTools && !body.text?.format ? this.#scriptFor(body) : undefined;
    script?.requests.push(body);
    const next = script?.steps.shift() ?? { say: 'Finished.' };
    const step = typeof next === 'function' ? await next(body) : next;
    if (step.fail) {
      // An agent may try again in another way.
      if (!step.once) script.steps.unshift(step);
      response.writeHead(step.status ?? 400, { 'content-type': 'application/json' });
      return response.end(
        JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message: step.fail } }),
      );
    }
    const parts = [step].flat().map((part) => (part.run ? dialect.run(part.run, part.unasked) : part));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(dialect.encode(parts, body));
  }
}
