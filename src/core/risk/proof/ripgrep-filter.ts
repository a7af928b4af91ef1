// Which files ripgrep is certain to pass over. Rules that hide a file are believed only in their plainest form,
// and rules that bring one back are taken to match as much as they might.
import type { Listed } from '../../ports.ts';
import { bounds } from '../bounds.ts';
import { mayMatch } from '../glob.ts';
import { foldersDownTo, isWithin, joined, lastName } from '../path-text.ts';
import { doubt } from './doubt.ts';
import type { Standpoint } from './reach.ts';
import { gitFolders } from './repository.ts';
import type { Filter } from './tree.ts';

export interface RipgrepFlags {
  searchesHidden: boolean;
  /** A file type brings back the hidden files of that type. */
  selectsTypes: boolean;
  globs: string[];
}

interface Rules {
  /** Folders ignored at any depth, and those ignored in this folder alone. */
  ignored: Set<string>;
  ignoredHere: Set<string>;
  reincluded: string[];
}

const IGNORE_FILES = ['.gitignore', '.ignore', '.rgignore'];
const PLAIN_NAME = /^(\/|\*\*\/)?([\w.-]+)\/?$/;

/** What a rule says of the last name of a path. */
function namePattern(rule: string): string {
  return /[[{\\]/.test(rule) ? '*' : lastName(rule.trimEnd().replace(/\/$/, '')) || '*';
}

function linesOf({ site }: Standpoint, path: string): string[] {
  if (!site.entry(path)) return [];
  const text = site.text(path);
  // ripgrep stops reading at a line that is not UTF-8.
  if (text === undefined || text.includes('\uFFFD')) doubt('An ignore file cannot be read');
  return text.replace(/^\uFEFF/, '').split(/\r?\n/);
}

function rulesIn(standpoint: Standpoint, folder: string, outer: Rules): Rules {
  const { site, root } = standpoint;
  const isRepository = site.entry(joined(folder, '.git')) !== undefined;
  const files = IGNORE_FILES.map((name) => joined(folder, name));
  if (isRepository) files.push(`${gitFolders(site, folder).common}/info/exclude`);
  const [gitignore = [], ...others] = files.map((path) => linesOf(standpoint, path));

  const negations = [gitignore, ...others].flat().filter((line) => line.startsWith('!'));
  const reincluded = [...outer.reincluded, ...negations.map((line) => namePattern(line.slice(1)))];
  if (reincluded.length > bounds.reinclusions) doubt('The ignore files have too many exceptions to check');

  // A .gitignore counts only inside a repository, and not in another repository below it.
  const rules: Rules = { ignored: new Set(isRepository ? [] : outer.ignored), ignoredHere: new Set(), reincluded };
  if (!isWithin(folder, root) || !site.entry(joined(root, '.git'))) return rules;
  for (const line of gitignore) {
    const [, start, name] = PLAIN_NAME.exec(line) ?? [];
    if (name) (start === '/' ? rules.ignoredHere : rules.ignored).add(name);
  }
  return rules;
}

function filterOf(standpoint: Standpoint, flags: RipgrepFlags, rules: Rules): Filter {
  return {
    skips({ name, kind }: Listed): boolean {
      if (kind === 'link') return true;
      const isHidden = name.startsWith('.') && !flags.searchesHidden && (kind === 'folder' || !flags.selectsTypes);
      const isIgnored = kind === 'folder' && (rules.ignored.has(name) || rules.ignoredHere.has(name));
      return (isHidden || isIgnored) && !rules.reincluded.some((pattern) => mayMatch(pattern, name));
    },
    within(folder: string, entries: Listed[]): Filter {
      const hasRules = entries.some(({ name }) => /^\.(git|(git|rg)?ignore)$/i.test(name));
      const inner = hasRules ? rulesIn(standpoint, folder, rules) : { ...rules, ignoredHere: new Set<string>() };
      return filterOf(standpoint, flags, inner);
    },
  };
}

/** The filter that holds on the way into a folder. */
export function ripgrepFilter(standpoint: Standpoint, flags: RipgrepFlags, folder: string): Filter {
  const reincluded = flags.globs.filter((glob) => !glob.startsWith('!')).map(namePattern);
  let rules: Rules = { ignored: new Set(), ignoredHere: new Set(), reincluded };
  for (const above of foldersDownTo(folder).slice(0, -1)) rules = rulesIn(standpoint, above, rules);
  return filterOf(standpoint, flags, rules);
}
