import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, vi } from 'vitest';
import { homeIn } from '../../src/system/home.ts';
import { launchBrowser, newPage, signIn } from '../support/browser.ts';
import { Sandbox } from '../support/sandbox.ts';

// A daemon that runs from the source serves the built page.
vi.mock('../../src/system/installation.ts', async (original) => ({
  ...(await original()),
  builtFile: (...path) => join(import.meta.dirname, '../../dist', ...path),
}));

/** A daemon in this process, with one host that does and says whatever a test tells it to. */
class Stage {
  sandbox = new Sandbox();
  home = homeIn(join(this.sandbox.home, '.microbridge'));
  /** What has reached the host, in order. */
  heard = [];
  plan = { installed: true, connect: ['Install the plugin'], disconnect: ['Remove the plugin'] };
  pages = [];
  #count = 0;

  async start() {
    const hear = (what) => async () => void this.heard.push(what);
    const agent = {
      id: 'claude',
      name: 'Claude Code',
      setup: async () => ({ plan: async () => this.plan, install: hear('install'), remove: hear('remove') }),
      watch: async (context) => {
        this.context = context;
        context.setCard({ state: 'connected', diagnostic: 'Watching its terminals.' });
        return () => {};
      },
      runner: async () => ({
        start: async (options) => {
          this.heard.push(options);
          return this.session({ origin: 'started', title: options.message.text, cwd: options.cwd }).id;
        },
        adopt: () => ({}),
        close: async () => {},
      }),
    };
    // Imported only now, since it reads HOME as it loads.
    const { startDaemon } = await import('../../src/daemon/daemon.ts');
    this.daemon = await startDaemon({ home: this.home, agents: [agent], warn: () => {} });
  }

  async stop() {
    await this.daemon?.close();
    this.daemon = undefined;
  }

  /** After `stop`. A process keeps its lock on a database that it has closed, so this goes on with a copy. */
  async restart() {
    const { database } = this.home;
    this.home.database = `${database}.next`;
    for (const suffix of ['', '-wal'])
      if (existsSync(database + suffix)) copyFileSync(database + suffix, this.home.database + suffix);
    await this.start();
  }

  configure(toml) {
    this.sandbox.write(this.home.config, toml);
  }

  /** `prepare` runs before the page loads. */
  async open(options?, prepare?) {
    const page = await this.blankPage(options);
    await prepare?.(page);
    await signIn(page, this.daemon.signInLink());
    return page;
  }

  async blankPage(options?) {
    const page = await newPage(browser, options);
    this.pages.push(page);
    return page;
  }

  session({ id = `claude:${++this.#count}`, origin = 'terminal', status = 'working', controls = {}, ...facts } = {}) {
    const handle = this.context.open({ id, agent: 'claude', app: 'Claude Code', origin }, controls);
    handle.report({ type: 'state', status, facts: { title: 'Tidy the parser', cwd: this.sandbox.project, ...facts } });
    return {
      id,
      report: handle.report,
      become: (next) => handle.report({ type: 'state', status: next }),
      say: (text, kind = 'agent') => handle.report({ type: 'activity', kind, text }),
      /** A string is a command. Returns a function that withdraws the request. */
      ask: (action, { can = {}, key = `key-${++this.#count}`, ...rest } = {}) => {
        const respond = async (answer) => void this.heard.push({ to: action.kind ?? action, ...answer });
        const ask = { key, input: null, respond, can: { allow: true, deny: true, note: true, ...can }, ...rest };
        handle.report({
          type: 'asked',
          ask: { ...ask, action: action.kind ? action : { kind: 'command', command: action } },
        });
        return () => handle.report({ type: 'settled', key });
      },
    };
  }
}

let browser: Browser;
export let stage: Stage;

/** Gives each test a fresh stage, and fails it if one of its pages logged an error. */
export function useStage() {
  let surroundings: Sandbox;
  beforeAll(async () => {
    surroundings = new Sandbox();
    for (const name of new Set([...Object.keys(process.env), ...Object.keys(surroundings.env)])) {
      // Not the sandbox's mark: closing it ends every process that bears one.
      if (!/^(VITEST|PATH$|FLYBRIDGE_TEST_SANDBOX$)/.test(name)) vi.stubEnv(name, surroundings.env[name]);
    }
    browser = await launchBrowser(surroundings);
  });
  afterAll(async () => {
    await browser?.close();
    vi.unstubAllEnvs();
    await surroundings.close();
  });
  beforeEach(async () => {
    stage = new Stage();
    stage.configure('[adapters.claude]\nenabled = true\n');
    await stage.start();
  });
  afterEach(async () => {
    // The browser itself logs each attempt to reach a daemon that a test has stopped.
    const faults = stage.pages.flatMap((page) => page.faults).filter((fault) => !/^WebSocket connection/.test(fault));
    for (const page of stage.pages) await page.context().close();
    await stage.stop();
    await stage.sandbox.close();
    expect(faults).toEqual([]);
  });
}

/** Stops the page's clock, so that time passes only by `page.clock.runFor`. */
export async function stopClock(page) {
  await page.clock.install({ time: Date.now() - 3_600_000 });
  await page.clock.pauseAt(Date.now());
}

export function edit(path, hunks, change = 'update') {
  return { kind: 'edit', files: [{ path, change, hunks }] };
}

export function longDiff(lines) {
  const body = Array.from({ length: lines }, (_, index) => `+export const value${index + 1} = compute(${index});\n`);
  return edit('values.ts', `@@ -0,0 +1,${lines} @@\n${body.join('')}`, 'add');
}

export function question(text, labels, more = {}) {
  const options = labels.map((label) => ({ label, description: `About ${label}` }));
  return { id: text, header: 'Choice', text, options, multiple: false, freeText: true, ...more };
}

/** Too long to preview whole, which always makes it Tier C. */
export const TIER_C = `git push --force origin main # ${'and so on '.repeat(160)}`;
