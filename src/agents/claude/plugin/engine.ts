// The part of Claude Code's mod interface that we use. `/plugin-authoring` in Claude Code writes out the whole.
import type { Block } from '../conversation.ts';

export interface Engine {
  agent: { list(): Promise<{ id: string; taskStatus: string }[]> };
  clock: { after(milliseconds: number, run: () => void): unknown };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value?: string): Promise<{ deny?: string }>;
  };
  http: {
    fetch(
      url: string,
      init: { method: string; socketPath: string; timeoutMs: number; body: string },
    ): Promise<{ ok: boolean; text: string }>;
  };
  process: { run(argv: string[]): Promise<unknown> };
  prompt: { submit(prompt: { text: string; asUser: true; wait: boolean }): Promise<{ drop?: string }> };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    info(): Promise<{ transcriptPath: string }>;
    messages(range: { last: number }): Promise<{ toolUses: ToolUse[] }[]>;
  };
  settings: { read(): Promise<{ effortLevel?: string }> };
  state: { get(address: { plugin: 'engine'; key: 'mode' }): Promise<{ value?: string }> };
  tool: { call(call: { tool: 'TaskStop'; task_id: string }): Promise<unknown> };
  turn: { abort(turn: { turnId: string }): Promise<unknown> };
  ui: { ask(question: string, options: { header: string; options: string[] }): Promise<string> };
}

export interface Events {
  'session.start': { isInteractive: boolean };
  'session.end': { reason: string };
  'session.stop': { isTurnRunning: boolean };
  'session.state': { status: string; waitingFor?: string };
  'session.append': { agentId?: string; message: { name?: string; content: Block[] } };
  'state.set': { value: string };
  'command.run': { args: string };
  'turn.start': { turnId: string; text: string; agentId?: string };
  'turn.complete': { reason: string; answer: string; agentId?: string };
  'ui.render': { props: { tool_use_id?: string; tool: string; input?: unknown; questions?: unknown } };
}

export interface ToolUse {
  tool_use_id: string;
  text?: string;
  isError?: true;
  result?: { backgroundTaskId?: string };
}

type Hook<Event> = ($: Engine, event: Event, next: (event: Event) => Promise<unknown>) => Promise<unknown>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Events[Name]>): void;
  <Name extends keyof Events>(name: Name, matcher: object, hook: Hook<Events[Name]>): void;
}
