import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Sandbox } from '../test/support/sandbox.ts';
import { compare, interleaved, type Row, startRelay, timed } from './measure.ts';

const ROUNDS = 7;
const STATUSES = 40_000;
const BATCH = 200;
const UPSERTED = Buffer.from('"session_upserted"');

const line = (message: object): string => `${JSON.stringify(message)}\n`;

async function dial(path: string, role: string): Promise<Socket> {
  const socket = connect(path);
  await once(socket, 'connect');
  socket.write(line({ type: 'hello', adapter: 'bench', protocol_version: 0, role }));
  return socket;
}

/** Counts every event, so that a daemon which lost one would hang the run and not win it. */
async function listener(path: string): Promise<{ socket: Socket; reach(count: number): Promise<void> }> {
  const socket = await dial(path, 'ui');
  socket.write(line({ type: 'subscribe' }));
  await once(socket, 'data');
  let seen = 0;
  let tail = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    const bytes = Buffer.concat([tail, chunk]);
    for (let at = bytes.indexOf(UPSERTED); at >= 0; at = bytes.indexOf(UPSERTED, at + 1)) seen++;
    tail = bytes.subarray(1 - UPSERTED.length);
  });
  return {
    socket,
    async reach(count) {
      while (seen < count) await once(socket, 'data');
    },
  };
}

/** Statuses a second, with two batches in flight. */
async function throughput(path: string, sessions: number, uis: number): Promise<number> {
  const listeners = await Promise.all(Array.from({ length: uis }, () => listener(path)));
  const adapter = await dial(path, 'adapter');
  const status = (number: number): string => {
    const state = Math.floor(number / sessions) % 2 ? 'thinking' : 'working';
    const session = {
      id: `bench:${number % sessions}`,
      app: 'Bench',
      title: `Task ${number}`,
      state,
      updated_at_ms: 1e12 + number,
    };
    return line({ type: 'status', session });
  };
  const batches = Array.from({ length: STATUSES / BATCH }, (_, batch) =>
    Buffer.from(Array.from({ length: BATCH }, (_, at) => status(batch * BATCH + at)).join('')),
  );
  const allReach = (count: number): Promise<unknown> => Promise.all(listeners.map(({ reach }) => reach(count)));
  // Each session's first status opens it, which is not the update that is being timed.
  const opening = Math.ceil(sessions / BATCH);
  adapter.write(Buffer.concat(batches.slice(0, opening)));
  await allReach(opening * BATCH);
  const elapsed = await timed(async () => {
    for (const [index, batch] of [...batches.entries()].slice(opening)) {
      adapter.write(batch);
      await allReach(index * BATCH);
    }
    await allReach(STATUSES);
  });
  for (const socket of [adapter, ...listeners.map((each) => each.socket)]) socket.destroy();
  await sleep(50);
  return ((STATUSES - opening * BATCH) / elapsed) * 1000;
}

export async function bus(): Promise<Row[]> {
  const sandbox = new Sandbox();
  try {
    await sandbox.startDaemon();
    const relay = await startRelay(sandbox);
    const ours = (sessions: number, uis: number) => () => throughput(sandbox.socket, sessions, uis);
    const rows: Row[] = [];
    for (const sessions of [6, 100, 1000]) {
      for (const uis of [1, 10]) {
        const pairs = await interleaved(ROUNDS, ours(sessions, uis), () => throughput(relay.socket, sessions, uis));
        rows.push(
          compare(`Statuses, ${sessions} sessions, ${uis} UI, against a bare relay`, '/s', pairs, { atLeast: 0.5 }),
        );
      }
    }
    const scaling = await interleaved(ROUNDS * 2, ours(1000, 1), ours(6, 1));
    return [...rows, compare('Statuses with 1000 sessions, against 6', '/s', scaling, { atLeast: 0.9 })];
  } finally {
    await sandbox.close();
  }
}
