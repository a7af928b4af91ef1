import { existsSync } from 'node:fs';
import type { AppServer } from '../core/app-server.ts';
import type { Core } from '../core/core.ts';
import type { Link } from '../link/link.ts';
import { messageOf } from '../protocol/text.ts';
import type { Home } from '../system/home.ts';
import type { SqliteStore } from '../system/store.ts';
import { watchPath } from '../system/watch.ts';

/** Runs the link for as long as there is a pairing file. Until there is one, none of its code is loaded. */
export class LinkSwitch {
  readonly #home: Home;
  readonly #core: Core;
  readonly #store: SqliteStore;
  readonly #app: AppServer;
  #link?: Link;
  #stopWatching?: () => void;
  #turn = Promise.resolve();

  constructor(home: Home, core: Core, store: SqliteStore, app: AppServer) {
    this.#home = home;
    this.#core = core;
    this.#store = store;
    this.#app = app;
  }

  start(): Promise<void> {
    this.#stopWatching = watchPath(this.#home.pairing, () => void this.#follow());
    return this.#follow();
  }

  async close(): Promise<void> {
    this.#stopWatching?.();
    await this.#turn;
    await this.#link?.close();
  }

  #follow(): Promise<void> {
    this.#turn = this.#turn.then(async () => {
      try {
        await this.#switch();
      } catch (error) {
        await this.#stop();
        this.#app.showLink({ state: 'stopped', detail: messageOf(error) });
      }
    });
    return this.#turn;
  }

  async #switch(): Promise<void> {
    const path = this.#home.pairing;
    const pairing = existsSync(path) ? (await import('../link/pairing-file.ts')).readPairing(path) : undefined;
    if (pairing && this.#link?.isFor(pairing)) return;
    await this.#stop();
    if (!pairing) {
      this.#app.showLink({ state: 'unpaired' });
      return;
    }
    const { Link } = await import('../link/link.ts');
    this.#link = new Link({
      core: this.#core,
      store: this.#store,
      path,
      pairing,
      show: (view) => this.#app.showLink(view),
    });
  }

  async #stop(): Promise<void> {
    await this.#link?.close();
    this.#link = undefined;
  }
}
