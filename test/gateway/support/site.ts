import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { afterAll, test as base, beforeAll, describe, vi } from 'vitest';
import { startGateway } from '../../../src/gateway/gateway.ts';
import { Log } from '../../../src/gateway/log.ts';
import { Store } from '../../../src/gateway/store/store.ts';
import { checkout } from '../../support/sandbox.ts';
import { Phone } from './phone.ts';
import { Postgres } from './postgres.ts';
import { Receiver } from './receiver.ts';

/** One database, the gateways that run on it in this process, and a clock that tests can move on. */
class Site {
  dataFolder = mkdtempSync('/tmp/fb-gateway-');
  gateways = [];
  logged = [];
  #skippedMs = 0;

  constructor(databaseUrl, receiver) {
    this.databaseUrl = databaseUrl;
    this.receiver = receiver;
    const RealDate = Date;
    const now = () => RealDate.now() + this.#skippedMs;
    vi.stubGlobal(
      'Date',
      class extends RealDate {
        static now = now;
        constructor(time = now()) {
          super(time);
        }
      },
    );
  }

  get url() {
    return this.gateways[0].url;
  }

  async start(options = {}) {
    const gateway = await startGateway({
      dataFolder: this.dataFolder,
      databaseUrl: this.databaseUrl,
      host: '127.0.0.1',
      port: 0,
      trustProxy: false,
      allowedTargets: [this.receiver.origin],
      webFolder: join(checkout, 'dist/web'),
      log: new Log((line) => this.logged.push(JSON.parse(line))),
      ...options,
    });
    this.gateways.push(gateway);
    return gateway;
  }

  async restart(options) {
    const [{ port }] = this.gateways;
    await this.stop();
    return this.start({ port, ...options });
  }

  async stop() {
    await Promise.all(this.gateways.splice(0).map((gateway) => gateway.close()));
  }

  /** Time passes, with a sign of life from the peers named, and the gateways do whatever has fallen due. */
  async pass(milliseconds, ...peers) {
    for (let left = milliseconds; left > 0; ) {
      const step = peers.length > 0 ? Math.min(left, 25_000) : left;
      left -= step;
      this.#skippedMs += step;
      await Promise.all(peers.map(({ wire }) => wire.handled()));
      await Promise.all(this.gateways.map((gateway) => gateway.doChores()));
    }
  }

  async query(text) {
    const store = await Store.open(this, new Log(() => {}));
    return (
      await sql
        .raw(text)
        .execute(store.db)
        .finally(() => store.close())
    ).rows;
  }

  async close() {
    await this.stop();
    vi.unstubAllGlobals();
    this.receiver.close();
    rmSync(this.dataFolder, { recursive: true, force: true });
  }
}

/** Starts PostgreSQL for the tests around the call. The result's `server` is set while they run. */
export function withPostgres() {
  const held = {};
  beforeAll(async () => {
    held.server = await Postgres.start();
  });
  afterAll(() => held.server.stop());
  return held;
}

/** `site` has one gateway. `phone` is its owner's, `bridge` is paired and online, and `machine` is the phone's view of it. */
export function siteTest(postgres) {
  return base.extend({
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    site: async ({}, use) => {
      const site = new Site(await postgres?.server.newDatabase(), await Receiver.start());
      await site.start();
      await use(site);
      await site.close();
      const failures = site.logged.filter(({ level, event }) => level === 'error' && !site.mayFail?.test(event));
      if (failures.length > 0) throw new Error(`The gateway failed: ${JSON.stringify(failures, null, 2)}`);
    },
    phone: ({ site }, use) => Phone.signIn(site.url, { code: site.gateways[0].owner.code }).then(use),
    bridge: async ({ phone }, use) => {
      const bridge = await phone.pair();
      await bridge.connect();
      await use(bridge);
      await bridge.wire.close();
    },
    machine: ({ phone, bridge }, use) => phone.watch(bridge.id).then(use),
  });
}

export function onBothDatabases(suite) {
  describe('SQLite', () => suite(siteTest()));
  describe('PostgreSQL', () => suite(siteTest(withPostgres())));
}
