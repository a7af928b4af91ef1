import { setTimeout as sleep } from 'node:timers/promises';
import type { Terminal } from '../test/support/terminal.ts';
import { until } from '../test/support/until.ts';
import { World } from '../test/support/world.ts';
import { compare, interleaved, median, type Row } from './measure.ts';

const ROUNDS = 10;
const CALLS = 25;

/** The median time from the model asking for a command to its result coming back. */
async function toolCallTime(world: World, terminal: Terminal): Promise<number> {
  const times: number[] = [];
  const step = (number: number) => () => {
    times.push(performance.now());
    return number < CALLS ? { run: `echo ${number}`, unasked: true } : { say: 'Finished.' };
  };
  await terminal.submit(world.model.script(...Array.from({ length: CALLS + 1 }, (_, number) => step(number))).prompt);
  await until(() => times.length > CALLS);
  await sleep(500);
  return median(times.slice(1).map((time, index) => time - (times[index] ?? time)));
}

/** The real agent in a real terminal: one followed by Flybridge, and one in a home that has never seen it. */
async function addedTime(name: string, command: string): Promise<Row> {
  const [followed, alone] = await Promise.all([World.create(), World.create()]);
  try {
    await followed.json('setup', 'claude', '--yes');
    await followed.startDaemon();
    const terminals = [await followed.open(command), await alone.openTerminal(command)] as const;
    const pairs = await interleaved(
      ROUNDS,
      () => toolCallTime(followed, terminals[0]),
      () => toolCallTime(alone, terminals[1]),
    );
    if (followed.sessions[0].activityCount < ROUNDS * CALLS) throw new Error(`Flybridge did not follow ${name}.`);
    return compare(`Added to a tool call in ${name}`, 'ms', pairs, { atMost: 5 }, true);
  } finally {
    await Promise.all([followed.close(), alone.close()]);
  }
}

export async function toolCalls(): Promise<Row[]> {
  return [await addedTime('Claude Code', 'claude --permission-mode manual'), await addedTime('Codex', 'codex')];
}
