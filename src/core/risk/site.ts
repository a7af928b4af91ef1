import type { Disk, DiskEntry, Listed, Paths } from '../ports.ts';
import { bounds } from './bounds.ts';
import { isWithin, joined, lastName, parentOf } from './path-text.ts';

export interface Resolved {
  path: string;
  /** `other` also where the path could not be followed for certain. */
  kind: 'file' | 'folder' | 'missing' | 'other';
}

const UNSEEN: DiskEntry = { kind: 'other', mode: 0 };
const NO_DISK: Disk = {
  entry: () => UNSEEN,
  list: () => undefined,
  text: () => undefined,
  tracked: () => undefined,
  variable: () => undefined,
};

/** Links in here lead somewhere else for the agent than they do for us. */
const PER_PROCESS = /^\/(proc|dev)$/;
const SYSTEM_FOLDER = /^\/(private\/)?(etc|usr|bin|sbin|lib|boot|dev|System|Library)(\/|$)/;

/** One rating's view of the disk, with a bound on how much it looks at. */
export class Site {
  readonly disk: Disk;
  readonly home: string;
  readonly root: string | undefined;
  /** The home folder, or one above it, holds too much to count as a project. */
  readonly isProject: boolean;
  ranOutOfLookups = false;

  readonly #entries = new Map<string, DiskEntry | undefined>();
  readonly #texts = new Map<string, string | undefined>();
  #listable: number = bounds.listedEntries;

  constructor(paths: Paths, root: string | undefined) {
    this.disk = paths.disk ?? NO_DISK;
    this.home = this.resolve(paths.home).path;
    this.root = root?.startsWith('/') ? this.resolve(root).path : undefined;
    this.isProject = this.root !== undefined && !isWithin(this.home, this.root);
  }

  entry(path: string): DiskEntry | undefined {
    if (this.#entries.has(path)) return this.#entries.get(path);
    if (this.#entries.size >= bounds.lookups) {
      this.ranOutOfLookups = true;
      return UNSEEN;
    }
    const entry = this.disk.entry(path);
    this.#entries.set(path, entry);
    return entry;
  }

  text(path: string): string | undefined {
    if (!this.#texts.has(path)) this.#texts.set(path, this.disk.text(path));
    return this.#texts.get(path);
  }

  list(folder: string): Listed[] | undefined {
    if (this.#listable <= 0) return undefined;
    const entries = this.disk.list(folder, this.#listable);
    // Opening a folder costs about as much as reading a few entries, and a failure may have read them all.
    this.#listable -= entries ? entries.length + 4 : bounds.listedEntries / 2;
    return entries;
  }

  /** Follows links and `..` as the kernel does, and goes on past a name that is not there yet. `from` has no links. */
  resolve(path: string, from = '/'): Resolved {
    const ahead = path.split('/').reverse();
    let at = path.startsWith('/') ? '/' : from;
    let kind: Resolved['kind'] = 'folder';
    let isCertain = true;
    let hops = 0;
    for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
      if (name === '' || name === '.') continue;
      const next = name === '..' ? parentOf(at) : joined(at, name);
      const canExist: boolean = kind === 'folder' || name === '..';
      const entry: DiskEntry | undefined = PER_PROCESS.test(next) ? UNSEEN : canExist ? this.entry(next) : undefined;
      if (entry?.target !== undefined && ++hops <= bounds.linkHops) {
        ahead.push(...entry.target.split('/').reverse());
        if (entry.target.startsWith('/')) at = '/';
        continue;
      }
      at = next;
      kind = entry?.kind === 'link' ? 'other' : (entry?.kind ?? 'missing');
      isCertain &&= kind !== 'other';
    }
    return { path: at, kind: isCertain ? kind : 'other' };
  }

  /** With no real project to go by, the system's folders and the home folder's dotfiles still count as outside. */
  isOutside(path: string): boolean {
    if (this.root !== undefined && !isWithin(path, this.root)) return true;
    return !this.isProject && (SYSTEM_FOLDER.test(path) || path.startsWith(`${this.home}/.`));
  }

  /** Reasons leave the machine, so they hold no absolute path. */
  shown(path: string): string {
    return this.root !== undefined && path.startsWith(`${this.root}/`)
      ? path.slice(this.root.length + 1)
      : lastName(path) || 'the top folder';
  }
}
