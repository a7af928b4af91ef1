import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BusClient } from '../test/support/bus-client.ts';
import { cli } from '../test/support/sandbox.ts';
import { World } from '../test/support/world.ts';
import { compare, interleaved, type Pair, type Row, residentMiB, startRelay, timed } from './measure.ts';

const ROUNDS = 21;
const MEMORY_ROUNDS = 3;
const SETTLE_MS = 12_000;

function runNode(world: World, args: string[]): Promise<number> {
  return timed(async () => {
    const [code] = await once(spawn(process.execPath, args, { env: world.env, stdio: 'ignore' }), 'exit');
    if (code !== 0) throw new Error(`node ${args.join(' ')} failed`);
  });
}

async function idleMemory(world: World): Promise<Pair[]> {
  const pairs: Pair[] = [];
  for (let round = 0; round < MEMORY_ROUNDS; round++) {
    const [daemon, relay] = await Promise.all([world.serve(['daemon']), startRelay(world)]);
    await sleep(SETTLE_MS);
    pairs.push([residentMiB(daemon.child.pid), residentMiB(relay.child.pid)]);
    relay.child.kill();
    daemon.child.kill();
    await daemon.exited;
  }
  return pairs;
}

/** As after set-up: a config file to read, and both hosts watched. */
export async function startUp(): Promise<Row[]> {
  const world = await World.create();
  try {
    await world.json('setup', 'claude', '--yes');
    const bareNode = (): Promise<number> => runNode(world, ['-e', '0']);
    const ready = async (): Promise<number> => {
      const start = performance.now();
      const daemon = await world.serve(['daemon']);
      await BusClient.ui(world.socket);
      const elapsed = performance.now() - start;
      daemon.child.kill();
      await daemon.exited;
      return elapsed;
    };
    const rows = [
      compare('Daemon ready, against `node -e 0`', 'ms', await interleaved(ROUNDS, ready, bareNode), { atMost: 6 }),
      compare('Idle memory, against a bare relay', 'MiB', await idleMemory(world), { atMost: 1.45 }),
    ];

    await world.startDaemon();
    const adapter = await BusClient.adapter(world.socket, 'bench');
    for (let session = 0; session < 6; session++) adapter.status(`bench:${session}`, 'working');
    const status = await interleaved(ROUNDS, () => runNode(world, [cli, 'status']), bareNode);
    return [...rows, compare('`flybridge status`, against `node -e 0`', 'ms', status, { atMost: 2.5 })];
  } finally {
    await world.close();
  }
}
