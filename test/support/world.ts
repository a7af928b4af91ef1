import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { AppClient } from '../../src/protocol/app-client.ts';
import { ScriptedModel } from './model.ts';
import { checkout, Sandbox } from './sandbox.ts';
import { Terminal } from './terminal.ts';
import { until } from './until.ts';

const KEY = 'sk-ant-dummy-00000000000000000000';
const PROGRAMS = {
  claude: '@anthropic-ai/claude-code/bin/claude.exe',
  'claude-before-mods': 'claude-code-before-mods/bin/claude.exe',
  codex: '@openai/codex/bin/codex.js',
};

/** A sandbox with the real Claude Code and Codex in it, both signed in to a scripted model. */
export class World extends Sandbox {
  model = new ScriptedModel();
  #terminals = [];

  static async create() {
    const world = new World();
    await world.model.start();
    world.#configure();
    return world;
  }

  #configure() {
    const { url } = this.model;
    for (const [name, path] of Object.entries(PROGRAMS)) {
      symlinkSync(join(checkout, 'test/agents/node_modules', path), join(this.root, 'bin', name));
    }
    Object.assign(this.env, {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_TMPDIR: this.env.TMPDIR,
      XDG_RUNTIME_DIR: this.env.TMPDIR,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
      DO_NOT_TRACK: '1',
      // Whatever else they would call ends at the scripted model, which refuses it.
      HTTPS_PROXY: url,
      NO_PROXY: '127.0.0.1,localhost',
    });
    this.claudeState = JSON.stringify({
      hasCompletedOnboarding: true,
      theme: 'dark',
      customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
      projects: { [this.project]: { hasTrustDialogAccepted: true } },
    });
    this.write('../.claude.json', this.claudeState);
    this.write(
      '../.codex/config.toml',
      `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
experimental_bearer_token = "dummy"
[analytics]
enabled = false
[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"
[projects."${this.project}"]
trust_level = "trusted"
`,
    );
  }

  /** Also connects to it, and keeps `mirror` up to date. */
  async startDaemon(env) {
    await super.startDaemon(env);
    const socket = connect(this.socket).on('error', () => {});
    await once(socket, 'connect');
    const write = (message) => socket.write(`${JSON.stringify(message)}\n`);
    const app = new AppClient(write);
    createInterface(socket)
      .on('line', (line) => app.receive(JSON.parse(line)))
      .on('error', () => {});
    socket.on('close', () => app.close());
    write({ type: 'hello', adapter: 'test', protocol_version: 0, role: 'ui', app: { user: 'tester' } });
    await new Promise((resolve) => app.subscribe((mirror) => resolve(Object.assign(this, { app, mirror }))));
    return this.daemon;
  }

  /** Changes reach the mirror in batches, and the daemon sends what it holds before any reply. */
  async catchUp() {
    await this.app.fetch({ type: 'log', limit: 0 });
  }

  get sessions() {
    return [...this.mirror.sessions.values()];
  }

  requestsOf(sessionId) {
    return [...this.mirror.requests.values()].filter((request) => request.sessionId === sessionId);
  }

  /** Waits until the session has these fields, and gives it. */
  session(id, fields = {}) {
    const fits = (session) =>
      Object.entries(fields).every(([name, value]) => JSON.stringify(session[name]) === JSON.stringify(value));
    return until(
      () => this.sessions.find((session) => session.id === id && fits(session)),
      () => `${id} to have ${JSON.stringify(fields)}. ${this.#describe()}`,
    );
  }

  /** Waits for a request of the session, and gives it. */
  request(sessionId, matches = () => true) {
    return until(
      () => this.requestsOf(sessionId).find(matches),
      () => `a request of ${sessionId}. ${this.#describe()}`,
    );
  }

  gone(id) {
    return until(
      () => !this.mirror.sessions.has(id) && !this.mirror.requests.has(id),
      () => `${id} to go. ${this.#describe()}`,
      90_000,
    );
  }

  /** Opens an agent in a terminal as a person would, and gives that with the id of its session. */
  async open(command) {
    const before = new Set(this.mirror.sessions.keys());
    const terminal = await this.openTerminal(command);
    const { id } = await until(
      () => this.sessions.find((session) => !before.has(session.id)),
      () => `a session for ${command}. ${this.#describe()}`,
    );
    return Object.assign(terminal, { id });
  }

  async openTerminal(command) {
    const terminal = new Terminal(this, command);
    this.#terminals.push(terminal);
    await terminal.shows(/\bcodex\b/.test(command) ? /GPT-5\.5 \S+ · / : /❯/);
    return terminal;
  }

  running(pattern) {
    return this.processes().filter(({ command }) => pattern.test(command));
  }

  closeTerminals() {
    for (const terminal of this.#terminals.splice(0)) terminal.close();
  }

  async close() {
    this.model.close();
    // Codex keeps the socket itself outside HOME.
    const link = join(this.home, '.codex/app-server-control/app-server-control.sock');
    const socket = this.has(link) ? this.exec('readlink', [link]).trim() : undefined;
    await super.close();
    if (socket) rmSync(socket, { force: true });
  }

  #describe() {
    const screens = this.#terminals.map((terminal) => {
      try {
        return terminal.screen().replace(/\n+/g, '\n');
      } catch {
        return '(closed)';
      }
    });
    const sessions = this.sessions.slice(-3).map(({ id, status, title, lastMessage, limitation, effort, mode }) => ({
      id,
      status,
      title,
      lastMessage,
      limitation,
      effort,
      mode,
    }));
    const requests = [...this.mirror.requests.values()].map(({ sessionId, preview, limitation }) => ({
      sessionId,
      preview,
      limitation,
    }));
    return [JSON.stringify({ sessions, requests }), this.daemon.stderr, ...screens].join('\n');
  }
}
