import type { Action } from '../../agent.ts';
import { readingsOf } from '../access.ts';
import { expandGlob } from '../glob.ts';
import { lastName } from '../path-text.ts';
import type { Site } from '../site.ts';
import { Doubt, doubt } from './doubt.ts';
import { readPipeline, type Word } from './grammar.ts';
import { proveGenuine, proveOnPath } from './installed.ts';
import type { Argument } from './options.ts';
import { PROVERS } from './programs.ts';
import { proveReachable, type Standpoint } from './reach.ts';
import { proveSearchable, SKIPS_NOTHING } from './tree.ts';

/** Why an action is not Tier A, or undefined if it provably only reads inside the project. */
export function doubtAbout(action: Action, site: Site, cwd: string): string | undefined {
  try {
    if (site.root === undefined || !site.isProject) doubt('The folder is too wide to count as a project');
    const standpoint = { site, root: site.root, cwd };
    if (proveReachable(standpoint, cwd).kind !== 'folder') doubt('The working folder is not there');
    if (action.kind === 'command') proveCommand(standpoint, action);
    else if (action.kind === 'tool') proveTool(standpoint, action);
    else doubt('Changes files');
    if (site.ranOutOfLookups) doubt('Names too many paths to check');
    return undefined;
  } catch (error) {
    if (error instanceof Doubt) return error.message;
    throw error;
  }
}

function proveCommand(standpoint: Standpoint, { command, wrapped }: Extract<Action, { kind: 'command' }>): void {
  const outer = readPipeline(command);
  const script = wrapped ? scriptInside(standpoint, outer) : undefined;
  for (const [at, [name, ...words]] of (script === undefined ? outer : readPipeline(script)).entries()) {
    if (!name) doubt('Has an empty command');
    if (name.text.includes('=')) doubt('Sets a variable');
    if (name.text.includes('/')) doubt(`Runs ${lastName(name.text)} by its path`);
    const prove = PROVERS.get(name.text) ?? doubt(`${name.text} is not known to only read`);
    const args = words.map((word) => argumentOf(standpoint, word));
    prove(standpoint, args, at > 0);
    proveOnPath(standpoint, name.text);
  }
}

function scriptInside(standpoint: Standpoint, [words = [], ...piped]: Word[][]): string | undefined {
  const [shell = '', flag = '', script] = words.map(({ text }) => text);
  const isWrapper = /^(ba|z)?sh$/.test(lastName(shell)) && /^-l?c$/.test(flag) && words.length === 3;
  if (!isWrapper || piped.length > 0 || words.some(({ isGlob }) => isGlob)) return undefined;
  if (shell.includes('/')) proveGenuine(standpoint, shell);
  else proveOnPath(standpoint, shell);
  return script;
}

function argumentOf({ site, cwd }: Standpoint, { text, isGlob }: Word): Argument {
  if (!isGlob) return { text };
  const matches = expandGlob(site, text, cwd) ?? doubt('A glob matches more files than can be checked');
  if (matches.some((path) => /^[-+!(),]/.test(path))) doubt('A glob matches a file that is named like a flag');
  return matches.length > 0 ? { text, matches } : { text };
}

function proveTool(standpoint: Standpoint, { name, effects }: Extract<Action, { kind: 'tool' }>): void {
  const { reads = [], searches = [], writes = [] } = effects ?? doubt(`What ${name} does is not known`);
  if (writes.length > 0) doubt('Changes files');
  if (reads.length + searches.length === 0) doubt(`${name} names nothing that it reads`);
  const readings = (paths: string[]): string[] =>
    paths.flatMap((path) => readingsOf(standpoint.site, path, standpoint.cwd));
  for (const path of readings([...reads, ...searches])) {
    // The tool may take it for a pattern or an address.
    if (proveReachable(standpoint, path).kind === 'missing') doubt(`There is no ${lastName(path)}`);
  }
  const searched = new Set(readings(searches).map((path) => standpoint.site.resolve(path, standpoint.cwd).path));
  for (const path of searched) proveSearchable(standpoint, path, () => SKIPS_NOTHING);
}
