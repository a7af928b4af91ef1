import { joined, tidied } from '../path-text.ts';
import { isSecret, ownerOf } from '../sensitive.ts';
import type { Resolved, Site } from '../site.ts';
import { doubt } from './doubt.ts';

export interface Standpoint {
  site: Site;
  root: string;
  cwd: string;
}

/** Proves that a path leads to an ordinary file or folder of the project, or to nothing. */
export function proveReachable({ site, cwd }: Standpoint, typed: string): Resolved {
  const resolved = site.resolve(typed, cwd);
  const spelled = tidied(joined(cwd, typed));
  if (site.isOutside(resolved.path)) doubt(`${site.shown(spelled)} leads outside the project`);
  if (resolved.kind === 'other') doubt(`${site.shown(spelled)} is not an ordinary file`);
  for (const path of [spelled, resolved.path]) {
    if (isSecret(site, path) || ownerOf(site, path)) doubt(`Could read ${site.shown(path)}`);
  }
  return resolved;
}
