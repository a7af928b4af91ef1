import { randomUUID } from 'node:crypto';
import { DEVICE_VERSION, type DeviceEvent, type EventPayload } from '../protocol/device.ts';
import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import type { Database } from '../system/database.ts';
import type { Connection } from './connection.ts';

type Type = DeviceEvent['type'];
type Wire = Pick<Connection, 'isUp' | 'send' | 'probe'>;

/** A burst of events shares one receipt. */
const RECEIPT_MS = 20;
/** A gateway may send a pong unasked, with anything in it. */
const RECEIPT = 'receipt ';

interface Options {
  inReplyTo?: string;
  /** A newer event of a topic takes the place of one that is still unsent. */
  topic?: string;
  /** The first to go if the outbox is full. */
  minor?: boolean;
  /** Another write, to be made with this one or not at all, and before anything is sent. */
  alongWith?(): void;
}

/** Events on their way to the gateway. Each is kept until it is known to have arrived, and keeps its id if sent again. */
export class Outbox {
  readonly #database: Database;
  readonly #deviceId: string;
  readonly #wire: () => Wire;
  readonly #warn: (message: string) => void;
  #count: number;
  #newest = 0;
  #closed = false;
  #receiptTimer?: NodeJS.Timeout;

  constructor(database: Database, deviceId: string, wire: () => Wire, warn: (message: string) => void) {
    this.#database = database;
    this.#deviceId = deviceId;
    this.#wire = wire;
    this.#warn = warn;
    this.#count = this.#recount();
  }

  /** For what is said afresh on each connection, or would be stale by the next. */
  sendNow<T extends Type>(type: T, payload: EventPayload<T>, inReplyTo?: string): void {
    if (this.#wire().isUp) this.#wire().send(this.#frame(type, payload, inReplyTo));
  }

  post<T extends Type>(type: T, payload: EventPayload<T>, { inReplyTo, topic, minor, alongWith }: Options = {}): void {
    // By now the table may be another pairing's.
    if (this.#closed) return;
    const frame = this.#frame(type, payload, inReplyTo);
    try {
      this.#newest = this.#database.atomically(() => {
        alongWith?.();
        return this.#database.run(
          'REPLACE INTO link_events (topic, minor, frame) VALUES (?, ?, ?)',
          topic ?? null,
          minor ? 1 : 0,
          frame,
        );
      });
      if (++this.#count > limits.linkEvents) this.#trim();
    } catch (error) {
      // With a full disk, the gateway should still hear what happens.
      this.#warn(`could not save an event: ${messageOf(error)}`);
    }
    this.#wire().send(frame);
    this.#askForReceipt();
  }

  /** Call on connecting. */
  resend(): void {
    for (const { number, frame } of this.#database.rows<{ number: number; frame: string }>(
      'SELECT number, frame FROM link_events ORDER BY number',
    )) {
      this.#wire().send(frame);
      this.#newest = number;
    }
    this.#askForReceipt();
  }

  takeReceipt(mark: string): void {
    if (!mark.startsWith(RECEIPT)) return;
    this.#database.run('DELETE FROM link_events WHERE number <= ?', Number(mark.slice(RECEIPT.length)));
    this.#count = this.#recount();
  }

  /** Asks at once, so that a clean shutdown leaves nothing to send twice. */
  close(): void {
    this.#closed = true;
    if (this.#receiptTimer) this.#wire().probe(RECEIPT + this.#newest);
    clearTimeout(this.#receiptTimer);
  }

  #askForReceipt(): void {
    if (!this.#wire().isUp) return;
    this.#receiptTimer ??= setTimeout(() => {
      this.#receiptTimer = undefined;
      this.#wire().probe(RECEIPT + this.#newest);
    }, RECEIPT_MS);
  }

  /** Frees a tenth at once, so that a full outbox is not sorted for every event. */
  #trim(): void {
    if (this.#recount() > limits.linkEvents) {
      const surplus = 'SELECT number FROM link_events ORDER BY minor DESC, number LIMIT ?';
      this.#database.run(`DELETE FROM link_events WHERE number IN (${surplus})`, limits.linkEvents / 10);
    }
    this.#count = this.#recount();
  }

  #recount(): number {
    return this.#database.rows<{ count: number }>('SELECT count(*) AS count FROM link_events')[0]?.count ?? 0;
  }

  #frame(type: Type, payload: unknown, inReplyTo: string | undefined): string {
    const eventId = `evt_${randomUUID().replaceAll('-', '')}`;
    const event = {
      version: DEVICE_VERSION,
      eventId,
      deviceId: this.#deviceId,
      at: new Date().toISOString(),
      inReplyTo,
      type,
      payload,
    };
    return JSON.stringify({ kind: 'event', event });
  }
}
