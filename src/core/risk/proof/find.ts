import { doubt } from './doubt.ts';
import { type Argument, literal, pathsOf, refuseFlag } from './options.ts';
import { proveReachable, type Standpoint } from './reach.ts';

const STANDS_ALONE = /^([!()]|-(not|a|and|o|or|print|print0|prune|empty))$/;
const TAKES_A_VALUE = /^-(i?name|i?path|i?regex|type|maxdepth|mindepth|size|mtime|mmin)$/;

/** With these tests `find` prints names only, and follows no link below where it starts. */
export function proveFind(standpoint: Standpoint, args: Argument[]): void {
  const firstTest = args.findIndex(({ text }) => /^[-!(),]/.test(text));
  const starts = firstTest < 0 ? args : args.slice(0, firstTest);
  // BSD find would read the first test as a cluster of its own flags.
  if (starts.length === 0) doubt('find is not told where to start');
  for (const path of pathsOf(starts)) proveReachable(standpoint, path);

  const tests = args.slice(starts.length).map(literal);
  for (let test = tests.shift(); test !== undefined; test = tests.shift()) {
    if (TAKES_A_VALUE.test(test)) tests.shift();
    else if (!STANDS_ALONE.test(test)) refuseFlag(test);
  }
}
