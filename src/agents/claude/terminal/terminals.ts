import type { ServerResponse } from 'node:http';
import type { AgentContext } from '../../../core/agent.ts';
import type { Report } from '../plugin/wire.ts';
import { isTerminal, type Registration, readRegistry } from '../registry.ts';
import type { HeldHook } from './held-hook.ts';
import { ModLink } from './mod-link.ts';
import { Terminal } from './terminal.ts';

/** Nothing announces the death of a terminal that has no mod, so while there is one we look. */
const LIVENESS_MS = 3000;
/** A process closes its sockets a moment before it is gone. */
const DYING_MS = 150;

/** All of the user's Claude Code terminals, as the registry and the mods tell of them. */
export class Terminals {
  readonly #context: AgentContext;
  /** By Claude Code's session id. */
  readonly #terminals = new Map<string, Terminal>();
  /** By instance. */
  readonly #mods = new Map<string, { link: ModLink; sessionId: string }>();
  #registry = new Map<string, Registration>();
  #timer?: NodeJS.Timeout;

  constructor(context: AgentContext) {
    this.#context = context;
  }

  readRegistry(): void {
    this.#registry = readRegistry(this.#registry);
    const registered = new Map([...this.#registry.values()].filter(isTerminal).map((each) => [each.sessionId, each]));
    for (const id of registered.keys()) this.#terminal(id);
    for (const [id, terminal] of this.#terminals) {
      terminal.setRegistration(registered.get(id));
      if (!terminal.isOver) continue;
      this.#terminals.delete(id);
      terminal.end();
    }
    clearTimeout(this.#timer);
    if ([...this.#terminals.values()].some(({ hasMod }) => !hasMod)) this.#lookAgainIn(LIVENESS_MS);
  }

  takeReport(report: Report): void {
    const { instance, sessionId } = report;
    const mod = this.#mods.get(instance) ?? { link: new ModLink(() => this.#lose(instance)), sessionId };
    this.#mods.set(instance, mod);
    if (mod.sessionId !== sessionId) {
      this.#terminals.get(mod.sessionId)?.loseMod(mod.link);
      mod.sessionId = sessionId;
      this.readRegistry();
    }
    this.#terminal(sessionId).takeReport(mod.link, report);
    // After the state, so that whoever waits for a result sees its effect.
    mod.link.takeResults(report.results);
  }

  holdPoll(instance: string, response: ServerResponse): void {
    const mod = this.#mods.get(instance);
    if (mod) mod.link.holdPoll(response);
    else response.end('[]');
  }

  /** A hook from anything but a terminal that we know, such as another host that runs Claude's hooks, is let go. */
  takeHook(hook: HeldHook): void {
    const id = hook.call.payload.session_id;
    if (!this.#terminals.get(id)?.hasMod) this.readRegistry();
    const terminal = this.#terminals.get(id);
    if (terminal) terminal.takeHook(hook);
    else hook.release();
  }

  close(): void {
    const mods = [...this.#mods.values()];
    this.#mods.clear();
    for (const { link } of mods) link.close();
    for (const terminal of this.#terminals.values()) terminal.end();
    this.#terminals.clear();
    clearTimeout(this.#timer);
  }

  #terminal(id: string): Terminal {
    const terminal = this.#terminals.get(id) ?? new Terminal(this.#context, id);
    this.#terminals.set(id, terminal);
    return terminal;
  }

  #lose(instance: string): void {
    const mod = this.#mods.get(instance);
    if (!mod) return;
    this.#mods.delete(instance);
    mod.link.close();
    this.#terminals.get(mod.sessionId)?.loseMod(mod.link);
    this.#lookAgainIn(DYING_MS);
  }

  #lookAgainIn(milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.readRegistry(), milliseconds);
  }
}
