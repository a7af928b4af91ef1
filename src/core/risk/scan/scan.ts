import { type Access, type Inquiry, noteAccess } from '../access.ts';
import { bounds } from '../bounds.ts';
import { type Findings, Unreadable } from '../findings.ts';
import { expandGlob, WILDCARD } from '../glob.ts';
import { joined, tidied } from '../path-text.ts';
import type { Site } from '../site.ts';

// Private-use characters stand in for text that only running the command would tell.
export const UNKNOWN = '\uE000';
/** Text from the network, or decoded on the spot. */
export const FETCHED = '\uE001';
const NOT_KNOWN = /[\uE000\uE001]/;

export const isKnown = (text: string): boolean => !NOT_KNOWN.test(text);

/** What is known of the shell at one point of a script. It follows the text in order, as if every command succeeded. */
export class Scan implements Inquiry {
  readonly site: Site;
  readonly findings: Findings;
  readonly variables = new Map<string, string>();
  cwd: string | undefined;
  previousCwd: string | undefined;

  readonly #downloads = new Set<string>();
  /** How each path was last judged, since long scripts repeat themselves. */
  readonly #touched = new Map<string, { access: Access; cwd: string | undefined }>();
  readonly #left: Record<'parsedChars' | 'expandedChars' | 'nesting', number> = { ...bounds };

  constructor({ site, findings }: Inquiry, cwd: string | undefined) {
    this.site = site;
    this.findings = findings;
    this.cwd = cwd;
  }

  spend(bound: 'parsedChars' | 'expandedChars', characters: number): void {
    this.#left[bound] -= characters;
    if (this.#left[bound] < 0) throw new Unreadable('Too large to check');
  }

  nested<T>(work: () => T): T {
    if (this.#left.nesting-- <= 0) throw new Unreadable('Nested too deeply to check');
    const result = work();
    this.#left.nesting++;
    return result;
  }

  /** For what runs in a process of its own, where `cd` does not last. */
  apart<T>(work: () => T): T {
    const { cwd, previousCwd } = this;
    const result = work();
    this.cwd = cwd;
    this.previousCwd = previousCwd;
    return result;
  }

  changeFolder(path: string): void {
    this.touch(path, 'list');
    this.previousCwd = this.cwd;
    const target = isKnown(path) ? this.#absolute(path) : undefined;
    // `cd` drops `..` before it follows links.
    this.cwd = target && target.length < bounds.pathChars ? this.site.resolve(target).path : undefined;
    if (this.cwd !== undefined) this.touch(this.cwd, 'list');
  }

  touch(path: string, access: Access): void {
    const cwd = isKnown(path.charAt(0)) ? this.cwd : undefined;
    const last = this.#touched.get(path);
    if (path === '' || (last?.access === access && last.cwd === cwd)) return;
    this.#touched.set(path, { access, cwd });
    noteAccess(this, path, cwd, access);
    if (path.length > bounds.pathChars || !WILDCARD.test(path)) return;
    // `.env*` is aimed at `.env` whether or not that exists yet.
    if (/[^/*]\*$/.test(path)) noteAccess(this, path.slice(0, -1), cwd, access);
    if (cwd === undefined && !path.startsWith('/')) return;
    for (const match of expandGlob(this.site, path, cwd ?? '/') ?? []) noteAccess(this, match, cwd, access);
  }

  markDownloaded(path: string): void {
    this.#downloads.add(this.#absolute(path) ?? path);
  }

  isDownloaded(path: string): boolean {
    return path.includes(FETCHED) || (this.#downloads.size > 0 && this.#downloads.has(this.#absolute(path) ?? path));
  }

  #absolute(path: string): string | undefined {
    return this.cwd === undefined && !path.startsWith('/') ? undefined : tidied(joined(this.cwd ?? '/', path));
  }
}
