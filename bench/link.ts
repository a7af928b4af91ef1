import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { build } from 'esbuild';
import { type WebSocket, WebSocketServer } from 'ws';
import type { rate } from '../src/core/risk/rate.ts';
import { systemPaths } from '../src/system/paths.ts';
import { gatewayFor, link as pairAndStart } from '../test/link/paired.ts';
import type { StrictGateway } from '../test/link/strict-gateway.ts';
import { checkout, Sandbox } from '../test/support/sandbox.ts';
import { compare, interleaved, median, quantile, type Row, timed } from './measure.ts';

const ROUNDS = 15;
const COMMANDS = 200;
const COMMAND_CHARS = 100_000;
const RATING_MS = 50;

const filled = (piece: (index: number) => string): string => {
  let text = '';
  for (let index = 0; text.length < COMMAND_CHARS; index++) text += piece(index);
  return text;
};

const LONG_COMMANDS: Record<string, string> = {
  'a file in a here-document': `cat > src/table.ts <<'EOF'\n${filled((n) => `export const row${n} = { id: ${n}, path: "a/${n}" };\n`)}EOF`,
  'an inline Python script': `python3 - <<'EOF'\n${filled((n) => `rows.append(open("data/${n}.csv").read().split(","))\n`)}EOF`,
  'a list of files': `git add ${filled((n) => `src/feature${n % 50}/module${n}.ts `)}`,
  'a script of short commands': filled(
    (n) => `mkdir -p out/${n} && grep -n "item ${n}" src/a.ts | head -5 > out/${n}/log\n`,
  ),
  'a script of reads': filled((n) => `grep -n "item ${n}" src/a.ts | head -5\n`),
  'one long argument': `echo ${filled(() => 'QUJDREVGR0g=')} | base64 -d > logo.png`,
};

/** The median time from sending a frame to the first reply, which must hold `expected`. */
async function roundTrip(socket: WebSocket, frames: string[], expected: string): Promise<number> {
  const times: number[] = [];
  for (const frame of frames) {
    times.push(
      await timed(async () => {
        socket.send(frame);
        const [reply] = await once(socket, 'message');
        if (!reply.includes(expected) && !reply.includes('heartbeat')) throw new Error(`Unexpected reply: ${reply}`);
      }),
    );
  }
  return median(times);
}

async function startEcho(sandbox: Sandbox): Promise<{ socket: WebSocket; close(): void }> {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  spawn(process.execPath, [join(import.meta.dirname, 'bare-echo.mjs'), url], { env: sandbox.env });
  const [socket] = await once(server, 'connection');
  return { socket, close: () => server.close() };
}

async function commands(gateway: StrictGateway, echo: WebSocket): Promise<Row[]> {
  // The gateway's own checks would be timed as the daemon's.
  const socket = gateway.link.socket.removeAllListeners('message');
  const rows: Row[] = [];
  for (const type of ['project.list', 'settings.sync_public_policy']) {
    const frames = (): string[] =>
      Array.from({ length: COMMANDS }, () => JSON.stringify({ kind: 'command', envelope: gateway.envelope(type) }));
    const pairs = await interleaved(
      ROUNDS,
      () => roundTrip(socket, frames(), '"completed"'),
      () => roundTrip(echo, frames(), type),
    );
    rows.push(compare(`\`${type}\` verified, recorded and acked, above a bare echo`, 'ms', pairs, { atMost: 1 }, true));
  }
  return rows;
}

/** Bundled, as the daemon has it. The loader that runs this file names every closure, which doubles the time. */
async function bundledClassifier({ root }: Sandbox): Promise<typeof rate> {
  const outfile = join(root, 'rate.mjs');
  await build({ entryPoints: [join(checkout, 'src/core/risk/rate.ts')], bundle: true, format: 'esm', outfile });
  return (await import(outfile)).rate;
}

async function rating(classify: typeof rate, shape: string, command: string, root: string): Promise<Row> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    times.push(
      await timed(async () => classify({ kind: 'command', command }, { root, cwd: root, paths: systemPaths }, true)),
    );
  }
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantile(times, share).toFixed(1));
  return {
    figure: `Rating 100 kB: ${shape}`,
    ours: `${middle} ms, at first ${times[0]?.toFixed(1)}`,
    baseline: 'none',
    result: `${middle} ms (${low} to ${high})`,
    target: `≤ ${RATING_MS} ms`,
    met: median(times) <= RATING_MS,
  };
}

export async function link(): Promise<Row[]> {
  const sandbox = new Sandbox();
  const gateway = await gatewayFor(sandbox);
  const echo = await startEcho(sandbox);
  try {
    await pairAndStart(sandbox, gateway);
    const rows = await commands(gateway, echo.socket);
    const classify = await bundledClassifier(sandbox);
    for (const [shape, command] of Object.entries(LONG_COMMANDS))
      rows.push(await rating(classify, shape, command, sandbox.project));
    return rows;
  } finally {
    await sandbox.close();
    echo.close();
    gateway.close();
  }
}
