import type { Listed } from '../../ports.ts';
import { joined } from '../path-text.ts';
import { isSecret, ownerOf } from '../sensitive.ts';
import { doubt } from './doubt.ts';
import { proveReachable, type Standpoint } from './reach.ts';

/** What a search is certain to pass over in one folder. */
export interface Filter {
  skips(entry: Listed): boolean;
  /** The filter for a folder inside this one. */
  within?(folder: string, entries: Listed[]): Filter;
}

export const SKIPS_NOTHING: Filter = { skips: () => false };

/** Proves that reading all that lies under a path meets no secret and no way out of the project. */
export function proveSearchable(standpoint: Standpoint, typed: string, filterAbove: (folder: string) => Filter): void {
  const { site } = standpoint;
  const start = proveReachable(standpoint, typed);
  if (start.kind !== 'folder') return;

  const queue: [folder: string, outer: Filter][] = [[start.path, filterAbove(start.path)]];
  for (const [folder, outer] of queue) {
    const entries = site.list(folder) ?? doubt('Searches more files than can be checked');
    const filter = outer.within?.(folder, entries) ?? outer;
    for (const entry of entries) {
      if (filter.skips(entry)) continue;
      const path = joined(folder, entry.name);
      if (entry.kind === 'folder') queue.push([path, filter]);
      else if (entry.kind === 'file') {
        if (isSecret(site, path) || ownerOf(site, path)) doubt(`The search could read ${site.shown(path)}`);
      } else if (proveReachable(standpoint, path).kind === 'folder') {
        // Searches differ in whether they follow links.
        doubt(`The search could follow the link ${site.shown(path)}`);
      }
    }
  }
}
