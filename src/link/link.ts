import type { Core } from '../core/core.ts';
import { isLive, type KeySet, type Policy } from '../protocol/device.ts';
import { messageOf } from '../protocol/text.ts';
import type { LinkView } from '../protocol/views.ts';
import { randomSecret } from '../system/hash.ts';
import type { SqliteStore } from '../system/store.ts';
import { Approvals } from './approvals.ts';
import { Awake } from './awake.ts';
import { Connection } from './connection.ts';
import type { LinkContext } from './context.ts';
import { Dispatcher } from './dispatcher.ts';
import { verify } from './guard.ts';
import { Handlers } from './handlers.ts';
import { Inventory } from './inventory.ts';
import { Ledger } from './ledger.ts';
import { Outbox } from './outbox.ts';
import { deviceKey, type Pairing, readPairing, writePairing } from './pairing-file.ts';
import { Scrubber } from './scrub.ts';
import { ServerKeys } from './server-keys.ts';
import { SharedSessions } from './sessions.ts';

/** After a restart, terminals and their requests are found again within this. */
const FOUND_AGAIN_MS = 8000;

interface LinkOptions {
  core: Core;
  store: SqliteStore;
  /** Of the pairing file. */
  path: string;
  pairing: Pairing;
  show(view: LinkView): void;
}

/** Nothing that was meant for one pairing, its policy included, may carry over to the next. Returns this one's salt. */
function claimTables(store: SqliteStore, deviceId: string): string {
  const owner = store.kept<{ deviceId: string; salt: string }>('link');
  const known = owner.get();
  if (known?.deviceId === deviceId) return known.salt;
  const salt = randomSecret();
  store.atomically(() => {
    for (const table of ['link_commands', 'link_events', 'link_announced']) store.database.run(`DELETE FROM ${table}`);
    store.database.run("DELETE FROM kept WHERE name LIKE 'link %'");
    owner.set({ deviceId, salt });
  });
  return salt;
}

/** The door for a paired gateway: device protocol v1, over one outbound WebSocket. */
export class Link {
  readonly #pairing: Pairing;
  readonly #connection: Connection;
  readonly #undo: (() => void)[] = [];

  constructor({ core, store, path, pairing, show }: LinkOptions) {
    this.#pairing = pairing;
    const { deviceId, gatewayUrl, baseUrl } = pairing;
    const { database } = store;
    const { paths } = core.ports;
    const warn = (error: unknown): void => core.ports.warn(`Link: ${messageOf(error)}`);
    const salt = claimTables(store, deviceId);
    const outbox = new Outbox(database, deviceId, () => this.#connection, warn);
    const keys = new ServerKeys(pairing.serverKeys, (serverKeys) => savePins(path, deviceId, serverKeys));
    let lastDetail: string | undefined;

    // First, because it refuses an address that is not safe, and then nothing else should have begun.
    this.#connection = new Connection({
      deviceId,
      url: gatewayUrl,
      warn,
      loadKey: () => deviceKey(pairing),
      onState: (state) => {
        if (state.detail && state.detail !== lastDetail) warn(state.detail);
        lastDetail = state.detail;
        show({ ...state, gateway: baseUrl });
        if (state.state !== 'stopped') return;
        this.#standDown();
        approvals.endAutoApproval();
      },
      onAuthenticated: (result) => {
        outbox.resend();
        void inventory.hello(false).then((hello) => outbox.sendNow('device.hello', hello));
        approvals.announceAgain();
        const refusal = keys.consider(result);
        if (refusal) warn(`kept the pinned keys, and not the set that the gateway offered: ${refusal}.`);
      },
      onCommand: (envelope) => dispatcher.receive(envelope).catch(warn),
      onReceipt: (mark) => outbox.takeReceipt(mark),
      onHeartbeat: () =>
        outbox.sendNow('device.heartbeat', { activeSessions: sessions.summaries().filter(isLive).length }),
    });

    const scrubber = new Scrubber([paths.home, ...paths.placesOf(paths.home)]);
    const link: LinkContext = {
      core,
      database,
      outbox,
      scrubber,
      salt,
      warn,
      onClose: (undo) => this.#undo.push(undo),
    };
    const policy = store.kept<Policy>('link policy');
    const sessions = new SharedSessions(link);
    const approvals = new Approvals(link, sessions, policy);
    const inventory = new Inventory(link, sessions);
    const handlers = new Handlers({
      ...link,
      sessions,
      approvals,
      inventory,
      policy,
      caller: { door: 'link', who: new URL(baseUrl).host, remote: true },
      gatewayHosts: [baseUrl, gatewayUrl].map((url) => new URL(url).hostname),
    });
    const dispatcher = new Dispatcher({
      outbox,
      warn,
      ledger: new Ledger(database, store.kept('link forgotten')),
      verify: (envelope) => verify(envelope, keys, pairing, Date.now()),
      run: (body) => handlers.run(body),
      scrub: (text, length) => scrubber.prose(text, length),
    });

    sessions.start();
    approvals.start();
    new Awake(link);
    const sweep = setTimeout(() => {
      approvals.cancelMissing();
      sessions.retireMissing();
    }, FOUND_AGAIN_MS);
    this.#undo.push(
      () => clearTimeout(sweep),
      () => dispatcher.close(),
      () => outbox.close(),
    );
  }

  /** The pinned keys change under a running link, by its own hand. Any other change calls for a new one. */
  isFor(pairing: Pairing): boolean {
    const identity = (each: Pairing): string => JSON.stringify({ ...each, serverKeys: undefined });
    return identity(pairing) === identity(this.#pairing);
  }

  close(): Promise<void> {
    this.#standDown();
    return this.#connection.close();
  }

  /** With no gateway to answer, nothing may time out or keep the machine awake for one. */
  #standDown(): void {
    for (const undo of this.#undo.splice(0)) undo();
  }
}

function savePins(path: string, deviceId: string, serverKeys: KeySet): void {
  const current = readPairing(path);
  // The machine may just have been unpaired, or paired anew.
  if (current?.deviceId === deviceId) writePairing(path, { ...current, serverKeys });
}
