import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Log } from '../src/gateway/log.ts';
import { Store } from '../src/gateway/store/store.ts';
import { device } from '../src/protocol/device.ts';
import { newId, SigningKey } from '../src/system/ed25519.ts';
import { allow, ownerOf } from '../test/gateway/support/phone.ts';
import { PlainBridge } from '../test/gateway/support/plain-bridge.ts';
import { Postgres } from '../test/gateway/support/postgres.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { median, type Row, residentMiB, row, timed } from './measure.ts';

const BRIDGES = 10_000;
const AT_ONCE = 100;
const EVENTS = 10_000;
const APPROVALS = 300;

/** Written straight into the database, since pairing is rate-limited. Each user has a hundred. */
async function pairFleet(sandbox: Sandbox, databaseUrl: string | undefined, url: string): Promise<PlainBridge[]> {
  const store = await Store.open(
    { dataFolder: join(sandbox.home, '.microbridge/gateway'), databaseUrl },
    new Log(() => {}),
  );
  const key = new SigningKey();
  const fleet: PlainBridge[] = [];
  while (fleet.length < BRIDGES) {
    const user = { id: newId('usr'), name: 'guest', is_owner: 0, joined: 1, created_at: 0 };
    const bridges = Array.from({ length: 100 }, () =>
      Object.assign(new PlainBridge(url), { id: newId('dev'), key, serverKeys: {} }),
    );
    const label = JSON.stringify({ name: 'laptop', system: 'darwin', bridgeVersion: '0.4.0' });
    const machine = { user_id: user.id, public_key: key.publicKey, label, key_number: 1, paired_at: 0, version: 0 };
    await store.db.insertInto('users').values(user).execute();
    await store.db
      .insertInto('machines')
      .values(bridges.map(({ id }) => ({ id, ...machine })))
      .execute();
    fleet.push(...bridges);
  }
  await store.close();
  return fleet;
}

/** Each from an address of its own, as a proxy would report it. */
async function connectFleet(fleet: PlainBridge[]): Promise<void> {
  const waiting = fleet.entries();
  const connectSome = async (): Promise<void> => {
    for (const [index, bridge] of waiting) {
      const result = await bridge.handshake(
        {},
        { headers: { 'x-forwarded-for': `10.0.${index >> 8}.${index & 255}` } },
      );
      if (!result?.ok) throw new Error(`Bridge ${index} was refused: ${result?.error ?? (await bridge.wire.closed)}`);
      await bridge.hello({ sessions: [bridge.summary('idle')] });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, connectSome));
}

async function speed(name: string, served: { url: string; ownerLink: string }): Promise<Row[]> {
  const phone = await ownerOf(served, served.url);
  const bridge = await phone.pair();
  await bridge.connect();
  bridge.onCommand = (body) => bridge.ack(body);
  const machine = phone.client(bridge.id);
  let changed = (_mirror): void => {};
  machine.subscribe((mirror) => changed(mirror));
  const seen = (look) => new Promise((resolve) => (changed = (mirror) => look(mirror) && resolve(look(mirror))));

  const burstMs = await timed(() => {
    for (let count = 0; count < EVENTS; count++)
      bridge.wire.send(bridge.event('session.event', bridge.said(`${count}`.padEnd(200))));
    return seen(({ sessions }) => sessions.get(bridge.sessionId)?.activityCount === EVENTS);
  });
  const trips: number[] = [];
  while (trips.length < APPROVALS) {
    const trip = async (): Promise<void> => {
      bridge.wire.send(bridge.event('approval.requested', bridge.approval()));
      await machine.command(allow(await seen(({ requests }) => requests.values().next().value)));
    };
    trips.push(await timed(trip));
  }
  return [
    row(`${name}: events stored and shown`, (EVENTS / burstMs) * 1000, 'a second'),
    row(`${name}: request, answer and its outcome`, median(trips), 'ms'),
  ];
}

async function measure(name: string, databaseUrl?: string): Promise<Row[]> {
  const sandbox = new Sandbox();
  const start = (port: number) =>
    sandbox.serve(['gateway', '--port', `${port}`, '--trust-proxy'], { FLYBRIDGE_DATABASE_URL: databaseUrl });
  let heartbeats: NodeJS.Timeout | undefined;
  try {
    const first = await start(0);
    const rows = await speed(name, first);
    const fleet = await pairFleet(sandbox, databaseUrl, first.url);
    heartbeats = setInterval(() => {
      for (const bridge of fleet)
        if (bridge.wire?.isOpen && bridge.wire.frames.some(({ ok }) => ok))
          bridge.wire.send(bridge.event('device.heartbeat', { activeSessions: 0 }));
    }, device.heartbeatMs);
    await connectFleet(fleet);
    let mostMiB = 0;
    for (let idleMs = 0; idleMs < 2 * device.heartbeatMs; idleMs += 1000) {
      mostMiB = Math.max(mostMiB, residentMiB(first.child.pid));
      await sleep(1000);
    }
    if (!fleet.every(({ wire }) => wire.isOpen)) throw new Error('An idle bridge was dropped.');
    const restartMs = await timed(async () => {
      first.child.kill('SIGTERM');
      await first.exited;
      await start(first.port);
      await connectFleet(fleet);
    });
    return [
      row(`${name}: memory with 10,000 idle bridges`, mostMiB, 'MiB', 400),
      row(`${name}: all back after a restart`, restartMs / 1000, 's', 60),
      ...rows,
    ];
  } finally {
    clearInterval(heartbeats);
    await sandbox.close();
  }
}

export async function gateway(): Promise<Row[]> {
  const postgres = await Postgres.start();
  try {
    return [...(await measure('Gateway on SQLite')), ...(await measure('Gateway on PostgreSQL', postgres.url()))];
  } finally {
    await postgres.stop();
  }
}
