import { signal } from '@preact/signals';
import type { SignedIn } from '../../protocol/desk.ts';
import type { Account, AccountFrame, AppFrame, Ask, ResultOf } from '../../protocol/gateway.ts';
import { Connection, link } from '../machines/connection.ts';
import { Machine, machines } from '../machines/machine.ts';
import { deviceName } from './device.ts';

/** A phone that slept has a dead socket more often than not, and must not show old state as current meanwhile. */
const TRUST_MS = 30_000;

type Reply = Extract<AccountFrame, { type: 'result' | 'refused' }>;

/** As last heard. Absent until this browser has signed in. */
export const account = signal<Account | undefined>(undefined);

let connection: Connection<AppFrame, AccountFrame>;
/** How far the gateway's clock is ahead. A slow network only makes this smaller, and so commands shorter-lived. */
let clockLeadMs = 0;
let nextId = 0;
const waiting = new Map<number, (reply: Reply) => void>();
const attached = new Set<Machine>();

export function connect(): void {
  connection = new Connection({
    name: deviceName(),
    trustMs: TRUST_MS,
    received,
    probe: () => connection.send({ type: 'ping' }),
    lost,
  });
}

export function reconnect(): void {
  connection.check();
}

export function signInWith(code: string): void {
  connection.credentials.offer(code);
}

/** Rejects with words for the person. */
export async function ask<Question extends Ask>(question: Question): Promise<ResultOf<Question['type']>> {
  if (link.peek() !== 'online') throw new Error('Not connected to the gateway, so nothing was sent.');
  const id = ++nextId;
  const reply = await new Promise<Reply>((resolve) => {
    waiting.set(id, resolve);
    connection.send({ type: 'ask', id, ask: question });
  });
  if (reply.type === 'refused') throw new Error(reply.message);
  return reply.result as ResultOf<Question['type']>;
}

function received(frame: AccountFrame | SignedIn): void {
  if ('now' in frame) clockLeadMs = frame.now - Date.now();
  if (frame.type === 'account') takeAccount(frame.account);
  else if (frame.type === 'machine') machineWith(frame.machineId)?.client.receive(frame.message);
  else if ('id' in frame && frame.id !== undefined) {
    waiting.get(frame.id)?.(frame);
    waiting.delete(frame.id);
  }
}

function machineWith(machineId: string): Machine | undefined {
  return machines.peek().find(({ id }) => id === machineId);
}

function takeAccount(next: Account): void {
  account.value = next;
  machines.value = next.machines.map((pairing) => {
    const machine = machineWith(pairing.id) ?? new Machine(pairing.id);
    machine.pairing.value = pairing;
    if (!attached.has(machine)) attach(machine);
    return machine;
  });
  for (const machine of attached) if (!machineWith(machine.id)) detach(machine);
}

function attach(machine: Machine): void {
  attached.add(machine);
  machine.attach((message) =>
    connection.send({ type: 'machine', machineId: machine.id, sentAt: Date.now() + clockLeadMs, message }),
  );
}

function detach(machine: Machine): void {
  attached.delete(machine);
  machine.detach();
}

function lost(isRefused: boolean): void {
  attached.forEach(detach);
  for (const settle of waiting.values())
    settle({ type: 'refused', message: 'The connection was lost before the gateway answered.' });
  waiting.clear();
  if (!isRefused) return;
  account.value = undefined;
  machines.value = [];
}
