import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../../protocol/limits.ts';
import { Awaited } from '../../system/awaited.ts';
import type { Rpc } from './rpc.ts';
import { type Item, type Notification, Opened, type Settings, type ThreadInfo, type Turn } from './schemas.ts';

/** A thread cannot be joined until its first turn has been written down, which is just after it turns active. */
const JOIN_ATTEMPTS = 20;
const JOIN_RETRY_MS = 100;

export interface ThreadListener {
  threadChanged(thread: Thread): void;
  /** An item has begun or ended. The same one may come again after a join. */
  itemSeen(thread: Thread, item: Item, ended: boolean): void;
}

/**
 * One thread on a Codex server. Every client hears its status, but only a subscriber hears its items and requests.
 * We subscribe only while it is active: the server closes a thread when its last subscriber leaves, and that is the
 * one sign that its terminal has gone.
 */
export class Thread {
  readonly rpc: Rpc;
  info: ThreadInfo;
  settings?: Settings;
  /** The running turn, or else the last. */
  turn?: Omit<Turn, 'items'>;
  /** That turn's plan and file changes, which requests refer to. */
  readonly items = new Map<string, Item>();
  /** Sent with every join, so that a thread that we started never comes back with other permissions. */
  overrides: object = {};
  /** Resolves once the turn that we last began can be steered and interrupted, which is a moment after it is accepted. */
  underWay: Promise<void> = Promise.resolve();
  readonly #listener: ThreadListener;
  readonly #turnNews = new Awaited<string>('Codex');
  #subscribed = false;
  #holds = 0;
  #work: Promise<unknown> = Promise.resolve();

  constructor(rpc: Rpc, info: ThreadInfo, listener: ThreadListener) {
    this.rpc = rpc;
    this.info = info;
    this.#listener = listener;
  }

  get id(): string {
    return this.info.id;
  }

  get isRunning(): boolean {
    return this.info.status.type === 'active' || this.turn?.status === 'inProgress';
  }

  /** Joining may make the server unload an idle thread and load it afresh, which is not its end. */
  get isJoining(): boolean {
    return this.#holds > 0 && !this.#subscribed;
  }

  /** Takes in the reply to a call that subscribed us. */
  adopt({ thread, settings, lastTurn }: Opened): void {
    this.#subscribed = true;
    this.info = thread;
    this.settings = { ...settings, collaborationMode: settings.collaborationMode ?? this.settings?.collaborationMode };
    if (lastTurn) {
      // Only a live server can be running a turn. One that was cut off by a crash stays "in progress" on disk.
      const cutOff = lastTurn.status === 'inProgress' && thread.status.type !== 'active';
      this.#takeTurn(cutOff ? { ...lastTurn, status: 'interrupted' } : lastTurn);
    }
    this.#listener.threadChanged(this);
  }

  /** Learns what has happened, and stays subscribed if there is more to come. */
  catchUp(): Promise<void> {
    return this.whileSubscribed(async () => {});
  }

  async whileSubscribed<T>(act: () => Promise<T>): Promise<T> {
    this.#holds++;
    try {
      await this.#inOrder(() => this.#subscribe());
      return await act();
    } finally {
      this.#holds--;
      this.#leaveIfIdle();
    }
  }

  take(notification: Notification): void {
    switch (notification.method) {
      case 'thread/status/changed': {
        const { status } = notification.params;
        this.info = { ...this.info, status };
        // Not being subscribed, we would not hear how this turn ends. So it counts as running until we have read that.
        if (!this.#subscribed && status.type === 'active') this.turn = { id: '', status: 'inProgress' };
        if (!this.#subscribed && this.isRunning) void this.catchUp().catch(() => {});
        break;
      }
      case 'thread/name/updated':
        this.info = { ...this.info, name: notification.params.threadName };
        break;
      case 'thread/settings/updated':
        this.settings = notification.params.threadSettings;
        break;
      case 'turn/started':
      case 'turn/completed':
        this.#takeTurn(notification.params.turn);
        this.#leaveIfIdle();
        break;
      case 'item/started':
      case 'item/completed':
        this.#takeItem(notification.params.item, notification.method === 'item/completed');
        return;
    }
    this.#listener.threadChanged(this);
  }

  /** The reply to `turn/start` can come before or after the notifications of that turn. */
  turnBegan(turn: Turn): void {
    if (turn.id === this.turn?.id) return;
    this.#takeTurn(turn);
    this.underWay = this.#turnNews.expect(turn.id).catch(() => {});
    this.#listener.threadChanged(this);
  }

  #takeTurn({ items, ...turn }: Turn): void {
    if (turn.id !== this.turn?.id) this.items.clear();
    this.turn = turn;
    this.#turnNews.resolve(turn.id);
    for (const item of items) if (item) this.#takeItem(item, item.status !== 'inProgress');
  }

  #takeItem(item: Item, ended: boolean): void {
    if (item.type === 'plan' ? ended : item.type === 'fileChange' && !ended) this.items.set(item.id, item);
    else this.items.delete(item.id);
    this.#listener.itemSeen(this, item, ended);
  }

  async #subscribe(): Promise<void> {
    const params = {
      ...this.overrides,
      threadId: this.id,
      excludeTurns: true,
      initialTurnsPage: { limit: 1, itemsView: 'full' },
    };
    for (let attempt = 1; !this.#subscribed; attempt++) {
      try {
        this.adopt(await this.rpc.ask('thread/resume', params, Opened, limits.agentStartMs));
      } catch (error) {
        if (this.info.status.type === 'active' && attempt < JOIN_ATTEMPTS) {
          await sleep(JOIN_RETRY_MS);
          continue;
        }
        // From here on its status alone has to do.
        if (this.turn?.id === '') this.turn = undefined;
        this.#listener.threadChanged(this);
        // Before its first prompt there is nothing to join, and yet it takes commands.
        if (!String(error).includes('no rollout found')) throw error;
        return;
      }
    }
  }

  #leaveIfIdle(): void {
    this.#inOrder(async () => {
      if (!this.#subscribed || this.#holds > 0 || this.isRunning) return;
      this.#subscribed = false;
      await this.rpc.call('thread/unsubscribe', { threadId: this.id });
    }).catch(() => {});
  }

  #inOrder(step: () => Promise<void>): Promise<void> {
    const result = this.#work.then(step);
    this.#work = result.catch(() => {});
    return result;
  }
}
