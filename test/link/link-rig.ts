// The link in this process, with a fake host and fake timers, and a real socket to the strict gateway.
import { once } from 'node:events';
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { Link } from '../../src/link/link.ts';
import { readPairing, writePairing } from '../../src/link/pairing-file.ts';
import { SqliteStore } from '../../src/system/store.ts';
import { Rig, scratchFolder } from '../support/core-rig.ts';
import { StrictGateway } from './strict-gateway.ts';
import { signer } from './v1.ts';

vi.mock('../../src/system/power.ts', () => ({
  preventSleep: vi.fn(() => () => {}),
  isOnMains: vi.fn(async () => true),
  lastInputAt: vi.fn(async () => undefined),
}));

export class LinkRig extends Rig {
  agent = 'claude';
  config = {};
  folder = realpathSync(scratchFolder());
  project = join(this.folder, 'project');
  store = new SqliteStore(join(this.folder, 'test.db'));
  /** Each state that the link has shown. */
  views = [];
  #path = join(this.folder, 'pairing.json');

  /** Paired, and not yet connected. */
  static async create() {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date'] });
    const rig = new LinkRig();
    rig.clock.now = () => Date.now();
    rig.gateway = await StrictGateway.start();
    onTestFinished(async () => {
      await rig.close();
      vi.useRealTimers();
      vi.restoreAllMocks();
      rig.gateway.close();
    });
    await rig.restart();
    mkdirSync(rig.project);
    rig.projectId = rig.core.projects.add(rig.project).id;
    rig.pair();
    return rig;
  }

  static async connected() {
    const rig = await LinkRig.create();
    await rig.reopen();
    return rig;
  }

  pair(changes = {}) {
    const seed = Buffer.alloc(32, 2);
    const enrolled = this.gateway.enrol(signer('device', seed).publicKey);
    const key = { seed: seed.toString('base64url') };
    writePairing(this.#path, { ...enrolled, baseUrl: this.gateway.url, key, ...changes });
  }

  open() {
    const { core, store } = this;
    const show = (view) => this.views.push(view);
    this.link = new Link({ core, store, path: this.#path, pairing: readPairing(this.#path), show });
  }

  async close() {
    await this.link?.close();
    this.link = undefined;
  }

  /** A new link from what is on disk. Gives its hello. */
  async reopen() {
    await this.close();
    const count = this.gateway.connections.length;
    this.open();
    return this.gateway.hello(count);
  }

  /** A session in the project that asks before it acts, with the id that the gateway knows it by. */
  async shared(id, identity) {
    const host = this.session(id, 'working', identity);
    host.state(undefined, { cwd: this.project, title: id, mode: { label: 'Asks', asks: true } });
    const { sessionId } = await this.gateway.event('session.updated', { displayName: id });
    return { ...host, sessionId };
  }

  /** Resolves once each side has read all that the other has sent. */
  async settle() {
    const { socket } = this.gateway.link;
    for (let round = 0; round < 2; round++) {
      socket.ping();
      await once(socket, 'pong');
    }
  }

  /** Lets time pass on a healthy connection. */
  async pass(seconds) {
    for (let left = seconds; left > 0; left -= 20) {
      await vi.advanceTimersByTimeAsync(Math.min(left, 20) * 1000);
      await this.settle();
    }
  }

  /** Waits for real I/O, with the clock held still. */
  async until(look) {
    for (const deadline = performance.now() + 40_000; !look(); await tick()) {
      if (performance.now() > deadline) throw new Error(`Gave up waiting for ${look}: ${JSON.stringify(this.views)}`);
    }
  }

  /** Gives the state that the link shows next, after `act`. */
  async viewAfter(act) {
    const count = this.views.length;
    await act();
    await this.until(() => this.views.slice(count).some(({ state }) => state !== 'connecting'));
    return this.views.at(-1);
  }
}
