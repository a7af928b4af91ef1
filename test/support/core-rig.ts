import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { AppServer } from '../../src/core/app-server.ts';
import { execute } from '../../src/core/commands.ts';
import { Core } from '../../src/core/core.ts';
import { AppClient } from '../../src/protocol/app-client.ts';
import { sha256 } from '../../src/system/hash.ts';
import { systemPaths } from '../../src/system/paths.ts';
import { SqliteStore } from '../../src/system/store.ts';

export const OWNER = { door: 'cli', who: 'owner' };

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'flybridge-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function deferred() {
  const result = {};
  result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
  return result;
}

class FakeClock {
  time = 1_000_000;
  timers = new Set();
  now = () => this.time;

  after(milliseconds, run) {
    const timer = { at: this.time + milliseconds, run };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Moves on, and runs every timer and promise that is due. */
  async advance(milliseconds = 0) {
    this.time += milliseconds;
    for (;;) {
      await tick();
      const due = [...this.timers].find(({ at }) => at <= this.time);
      if (!due) return;
      this.timers.delete(due);
      due.run();
    }
  }
}

/** A core with a fake clock, a fake host called `fake`, a config in memory and the real store. */
export class Rig {
  agent = 'fake';
  clock = new FakeClock();
  warnings = [];
  /** The host's side of each session that the core started or adopted. */
  runs = new Map();
  adopted = [];
  beforeStart = async () => {};

  static async start(config = {}, store = new SqliteStore(join(scratchFolder(), 'test.db'))) {
    return Object.assign(new Rig(), { config, store }).restart();
  }

  /** A new core on the same store. The old one gets no chance to tidy up, as after a crash. */
  async restart() {
    this.clock.timers.clear();
    const configStorage = {
      read: async () => this.config,
      write: async (changes) => Object.assign(this.config, changes),
    };
    const warn = (message) => this.warnings.push(message);
    const ports = { clock: this.clock, store: this.store, configStorage, paths: systemPaths, sha256, warn };
    this.core = new Core(ports, [this.#agent()]);
    this.app = new AppServer(this.core, { name: 'test', version: '0', pid: 1, deskUrl: '', demo: false });
    await this.core.board.maker.loadClassifier();
    await this.core.start();
    return this;
  }

  /** A session whose host takes every command, and reports what a real one would. */
  session(id, status = 'working', { origin = 'terminal', app = 'Fake', at, ...identity } = {}) {
    const host = this.#host(this.core.board.open({ id, agent: this.agent, app, origin, ...identity }, {}), id);
    host.handle.setControls(host.controls);
    host.report({ type: 'state', status, at });
    return host;
  }

  do(command, caller = OWNER) {
    return execute(this.core, { images: [], mode: command.type === 'start' ? 'normal' : 'auto', ...command }, caller);
  }

  answer(requestId, decision, fields = {}, caller = OWNER) {
    return this.do({ type: 'answer', requestId, answer: { decision, ...fields } }, caller);
  }

  view(id) {
    return this.core.board.sessions.get(id)?.view();
  }

  /** Oldest first. */
  log() {
    return this.store.readLog({ limit: 500 }).reverse();
  }

  /** A subscribed client of the app protocol. */
  client() {
    const peer = { received: [] };
    peer.app = new AppClient((message) => peer.connection.receive(JSON.stringify(message)));
    peer.connection = this.app.connect(OWNER, (json) => {
      peer.received.push(JSON.parse(json));
      if (!peer.deaf) peer.app.receive(JSON.parse(json));
    });
    peer.app.subscribe((mirror) => Object.assign(peer, { mirror }));
    return peer;
  }

  #host(handle, id) {
    const state = (status, facts) => handle.report({ type: 'state', status, facts });
    const controls = {
      send: vi.fn(async () => state('working')),
      stop: vi.fn(async () => state('stopped')),
      setEffort: vi.fn(async (effort) => state(undefined, { effort })),
    };
    const ask = (key, action = { kind: 'command', command: `run ${key}` }, fields = {}) => {
      const respond = vi.fn(async () => {});
      const can = { allow: true, deny: true, note: true };
      handle.report({ type: 'asked', ask: { key, action, input: null, can, respond, ...fields } });
      return { id: this.core.board.sessions.get(id)?.requests.get(key)?.id, respond };
    };
    const sent = () => controls.send.mock.calls.map(([{ text }]) => text);
    return { handle, report: handle.report, controls, state, ask, sent };
  }

  #agent() {
    const runner = {
      start: async ({ mode, cwd, marks }) => {
        await this.beforeStart();
        const id = `fake:${this.runs.size}`;
        this.runs.set(id, this.session(id, 'working', { origin: 'started', startMode: mode, ...marks }));
        this.runs.get(id).state(undefined, { cwd });
        return id;
      },
      adopt: (session, handle) => {
        this.adopted.push(session);
        this.runs.set(session.id, this.#host(handle, session.id));
        return this.runs.get(session.id).controls;
      },
      close: async () => {
        for (const host of this.runs.values()) host.report({ type: 'ended' });
      },
    };
    return { id: this.agent, name: 'Fake', watch: async () => () => {}, runner: async () => runner };
  }
}
