import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Sandbox } from '../test/support/sandbox.ts';

export interface Row {
  figure: string;
  ours: string;
  baseline: string;
  result: string;
  target: string;
  met: boolean;
}

export function quantile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.round((samples.length - 1) * share)] ?? Number.NaN;
}

export const median = (samples: number[]): number => quantile(samples, 0.5);

export type Pair = [ours: number, baseline: number];

/** Takes turns, and swaps who goes first, so that a busy spell on the machine falls on both sides. */
export async function interleaved(
  rounds: number,
  ours: () => Promise<number>,
  baseline: () => Promise<number>,
): Promise<Pair[]> {
  const pairs: Pair[] = [];
  for (let round = 0; round < rounds; round++) {
    const first = await (round % 2 ? baseline : ours)();
    const second = await (round % 2 ? ours : baseline)();
    pairs.push(round % 2 ? [second, first] : [first, second]);
  }
  return pairs;
}

type Target = { atMost: number } | { atLeast: number };

/** The median of each round's ratio, or with `difference` of its difference, and the middle half of them. */
export function compare(figure: string, unit: string, pairs: Pair[], target: Target, difference = false): Row {
  const results = pairs.map(([ours, baseline]) => (difference ? ours - baseline : ours / baseline));
  const amount = (side: 0 | 1): string => `${Number(median(pairs.map((pair) => pair[side])).toPrecision(3))} ${unit}`;
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => quantile(results, share).toFixed(2));
  const suffix = difference ? ` ${unit}` : '×';
  return {
    figure,
    ours: amount(0),
    baseline: amount(1),
    result: `${middle}${suffix} (${low} to ${high})`,
    target: 'atMost' in target ? `≤ ${target.atMost}${suffix}` : `≥ ${target.atLeast}${suffix}`,
    met: 'atMost' in target ? median(results) <= target.atMost : median(results) >= target.atLeast,
  };
}

/** A figure that has no baseline. */
export const row = (figure: string, value: number, unit: string, most?: number): Row => ({
  figure,
  ours: `${Number(value.toPrecision(3))} ${unit}`,
  baseline: '',
  result: '',
  target: most ? `≤ ${most} ${unit}` : '',
  met: !most || value <= most,
});

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function residentMiB(pid: number | undefined): number {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1024;
}

export async function startRelay(sandbox: Sandbox): Promise<{ child: ChildProcess; socket: string }> {
  const socket = join(sandbox.root, `relay-${performance.now()}.sock`);
  const child = spawn(process.execPath, [join(import.meta.dirname, 'bare-relay.mjs'), socket], { env: sandbox.env });
  await once(child.stdout, 'data');
  return { child, socket };
}
