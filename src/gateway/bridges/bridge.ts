import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { BridgeFrame, closeCodes, type DeviceEvent, type GatewayFrame } from '../../protocol/device.ts';
import { parseJson } from '../../protocol/json.ts';
import { limits } from '../../protocol/limits.ts';
import type { Context } from '../context.ts';
import { CLOSE, type Party, type Peer } from '../peer.ts';
import { coalesced } from '../timing.ts';
import { takeDueCommands } from '../v1/delivery.ts';
import { recordEvents } from '../v1/events.ts';
import { commandBody, commandFrame } from './envelopes.ts';
import { refuseBridge } from './handshake.ts';
import { acceptance } from './keys.ts';
import { type Attached, attach, detach } from './presence.ts';

/** A bridge never repeats an event, so a write is worth trying again while the database recovers. */
const RETRIES_MS = [200, 1000, 4000];
/** A large frame counts as several events. */
const BYTES_AN_EVENT = 1024;

/** The socket of a machine that has proved itself: commands go out, and events come in. */
export class Bridge implements Party {
  readonly #context: Context;
  readonly #peer: Peer<GatewayFrame>;
  readonly #machineId: string;
  readonly #socketId = randomUUID();
  readonly #sync: () => Promise<void>;
  #attached?: Attached;
  #stopListening?: () => void;
  /** When to send again what has had no ack. Absent while nothing is waiting for one. */
  #resendAt?: number;
  #keyTrialId?: string;
  #sentInvalidFrame = false;

  constructor(context: Context, peer: Peer<GatewayFrame>, machineId: string) {
    this.#context = context;
    this.#peer = peer;
    this.#machineId = machineId;
    this.#sync = coalesced(() => this.#sendDueCommands(), peer.fail);
  }

  get awaitsAck(): boolean {
    return this.#resendAt !== undefined;
  }

  async open(bridgeVersion: string): Promise<void> {
    const machineId = this.#machineId;
    this.#attached = await attach(this.#context, machineId, this.#socketId, bridgeVersion);
    if (!this.#attached) return refuseBridge(this.#context, this.#peer, 'revoked');
    this.#peer.send(acceptance(this.#attached.keys));
    this.#context.log.info('bridge_connected', { machineId });
    this.#stopListening = this.#context.store.on(`bridge:${machineId}`, this.#sync);
    this.#tryNewKey(this.#attached);
    await this.#sync();
  }

  async handle(frames: string[]): Promise<void> {
    if (!this.#attached) return;
    const events = frames.flatMap((frame) => this.#eventIn(frame) ?? []);
    if (events.length > 0) await persistently(() => recordEvents(this.#context, this.#machineId, events));
    const acks = events.filter((event) => event.type === 'command.ack');
    const trial = acks.find(({ inReplyTo, payload }) => (inReplyTo ?? payload.commandId) === this.#keyTrialId);
    if (trial?.payload.status === 'completed') await this.#adoptNewKey(this.#attached);
    if (acks.length > 0) void this.#sync();

    // Too fast a bridge is read more slowly. Refusing its events would lose them.
    const cost = frames.reduce((sum, frame) => sum + Math.ceil((frame.length + 1) / BYTES_AN_EVENT), 0);
    const waitMs = this.#context.rates.event.borrow(this.#machineId, cost);
    if (waitMs > 0) await sleep(waitMs);
  }

  probe(): void {
    this.#peer.send({ kind: 'ping' });
  }

  async end(): Promise<void> {
    this.#stopListening?.();
    // A process that is shutting down lets go of all its machines in one write.
    if (!this.#attached || this.#context.isDraining) return;
    this.#context.log.info('bridge_disconnected', { machineId: this.#machineId });
    await detach(this.#context, { machineId: this.#machineId, socketId: this.#socketId, heardAt: this.#peer.heardAt });
  }

  tend(newestKeyNumber: number): void {
    // Keys travel only in the handshake.
    if (this.#attached && this.#attached.keys.newest.number < newestKeyNumber) this.reconnect('There is a new key.');
    else if (this.#resendAt === undefined) return;
    else if (this.#resendAt <= Date.now()) void this.#sync();
    else this.#context.alarm.ringBy(this.#resendAt);
  }

  reconnect(why: string): void {
    this.#peer.close(CLOSE.restart, why);
  }

  #eventIn(text: string): DeviceEvent | undefined {
    const { metrics, log } = this.#context;
    const parsed = v.safeParse(BridgeFrame, parseJson(text), { abortEarly: true });
    if (!parsed.success) {
      // The socket stays: a later bridge has frames that version 1 does not know.
      metrics.events.inc({ result: 'invalid' });
      if (!this.#sentInvalidFrame) log.info('invalid_frame', { machineId: this.#machineId });
      this.#sentInvalidFrame = true;
      return undefined;
    }
    if (parsed.output.kind !== 'event') return undefined;
    const { event } = parsed.output;
    if (event.deviceId === this.#machineId) return event.type === 'device.heartbeat' ? undefined : event;
    metrics.events.inc({ result: 'wrong_device' });
    this.#peer.close(CLOSE.violation, 'An event named another device.');
    return undefined;
  }

  async #sendDueCommands(): Promise<void> {
    if (!this.#attached || !this.#peer.isOpen) return;
    const due = await takeDueCommands(this.#context, this.#machineId, this.#socketId);
    if (due === 'revoked') return this.#peer.close(closeCodes.handshakeFailed, 'revoked');
    if (due === 'replaced') return this.#peer.close(closeCodes.replaced, 'Another connection took this device id.');
    if (due === 'offline') return this.reconnect('The gateway lost track of this connection.');
    for (const body of due.bodies) this.#peer.send(commandFrame(body, this.#attached.keys.pinned));
    this.#resendAt = due.resendAt;
    if (due.resendAt !== undefined) this.#context.alarm.ringBy(due.resendAt);
  }

  /** A bridge ignores a key set that it refuses, so only obeying the new key shows that it has pinned it. */
  #tryNewKey({ userId, keys }: Attached): void {
    if (keys.pinned === keys.newest) return;
    const to = { userId, deviceId: this.#machineId };
    const body = commandBody({ type: 'project.list', payload: {} }, to, Date.now() + limits.commandLifeMs);
    this.#keyTrialId = body.commandId;
    this.#peer.send(commandFrame(body, keys.newest));
  }

  async #adoptNewKey({ keys }: Attached): Promise<void> {
    const machine = this.#context.store.db.updateTable('machines').where('id', '=', this.#machineId);
    await machine.set({ key_number: keys.newest.number }).where('key_number', '<', keys.newest.number).execute();
    this.#context.log.info('key_adopted', { machineId: this.#machineId });
    // The next handshake offers the new key alone, and only that makes the bridge stop trusting the old.
    this.reconnect('The old key is retired.');
  }
}

async function persistently(write: () => Promise<void>): Promise<void> {
  for (const waitMs of RETRIES_MS) {
    try {
      return await write();
    } catch {
      await sleep(waitMs);
    }
  }
  return write();
}
