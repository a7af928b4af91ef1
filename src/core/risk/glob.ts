import { bounds } from './bounds.ts';
import { folded } from './path-text.ts';
import type { Site } from './site.ts';

export const WILDCARD = /[*?[]/;

/** Errs towards yes: case is ignored, `?` counts as `*`, and so does all from a bracket, brace or backslash on. */
export function mayMatch(pattern: string, name: string): boolean {
  const [first = '', ...pieces] = folded(pattern.replace(/[[{\\].*/s, '*')).split(/[*?]/);
  const text = folded(name);
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** All that a shell might put in place of a glob, and perhaps more. Undefined if that is too much to list. */
export function expandGlob(site: Site, glob: string, cwd: string): string[] | undefined {
  let starts = [''];
  for (const part of glob.split('/')) {
    const longer: string[] = [];
    for (const start of starts) {
      const names = WILDCARD.test(part) ? namesMatching(site, part, start, cwd) : [part];
      if (!names || longer.length + names.length > bounds.globMatches) return undefined;
      longer.push(...names.map((name) => `${start}${name}/`));
    }
    starts = longer;
  }
  return starts.map((start) => start.slice(0, -1));
}

function namesMatching(site: Site, pattern: string, start: string, cwd: string): string[] | undefined {
  const folder = site.resolve(start, cwd);
  if (folder.kind !== 'folder') return folder.kind === 'other' ? undefined : [];
  const names = site.list(folder.path)?.map(({ name }) => name);
  // Before version 5.2, bash lets `.*` match `.` and `..`.
  const candidates = pattern.startsWith('.') ? names?.concat('.', '..') : names?.filter((name) => name[0] !== '.');
  return candidates?.filter((name) => mayMatch(pattern, name));
}
