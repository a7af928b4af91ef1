// `npm run bench [WORD]`. Prints a Markdown table of ratios, each measured against its baseline in this one run.
import { cpus } from 'node:os';
import { bus } from './bus.ts';
import { gateway } from './gateway.ts';
import { link } from './link.ts';
import type { Row } from './measure.ts';
import { page } from './page.ts';
import { startUp } from './start-up.ts';
import { toolCalls } from './tool-calls.ts';

const parts: Record<string, () => Promise<Row[]>> = {
  'start-up': startUp,
  page,
  bus,
  'tool-calls': toolCalls,
  link,
  gateway,
};

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}\n`);
console.log('| Figure | Flybridge | Baseline | Median (middle half) | Target |\n| --- | --- | --- | --- | --- |');
for (const [name, measure] of Object.entries(parts)) {
  if (!name.includes(process.argv[2] ?? '')) continue;
  for (const { figure, ours, baseline, result, target, met } of await measure()) {
    console.log(`| ${figure} | ${ours} | ${baseline} | ${result} | ${target}${met ? '' : ', missed'} |`);
  }
}
