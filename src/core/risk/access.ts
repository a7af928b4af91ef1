import { bounds } from './bounds.ts';
import type { Findings } from './findings.ts';
import { joined, tidied, withHome } from './path-text.ts';
import { isSecret, ownerOf } from './sensitive.ts';
import type { Site } from './site.ts';

/** `list` sees names and sizes only. `mention` is a word that may be a path, given to a program that we do not know. */
export type Access = 'list' | 'read' | 'mention' | 'write';

export interface Inquiry {
  site: Site;
  findings: Findings;
}

const STREAMS = /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/;
const NETWORK_DEVICE = /^\/dev\/(tcp|udp)\//;
const DISK_DEVICE = /^\/dev\/(r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|mapper\/)/;
const OWNER_REASONS = { flybridge: "Touches Flybridge's own files", agentSettings: "Touches an agent's settings" };

/** Notes what follows from touching one path. Where `cwd` is not known, a relative path is judged by its shape. */
export function noteAccess(inquiry: Inquiry, typed: string, cwd: string | undefined, access: Access): void {
  const { site, findings } = inquiry;
  if (typed.length > bounds.pathChars) {
    if (access !== 'mention') findings.note('unreadable', 'Names a path that is too long to follow');
    return;
  }
  const spelled = tidied(joined(cwd ?? '/', typed));
  if (STREAMS.test(spelled)) return;
  if (NETWORK_DEVICE.test(spelled)) {
    findings.note('network', 'Opens a network connection');
    return;
  }

  const canResolve = cwd !== undefined || typed.startsWith('/');
  const path = canResolve ? site.resolve(typed, cwd).path : spelled;
  const isOutside = canResolve && site.isOutside(path) && !STREAMS.test(path);
  // A link named `.env` is a secret whatever its target is called, and so is a link to one.
  for (const name of path === spelled ? [path] : [spelled, path]) noteSensitive(inquiry, name, access, isOutside);

  if (access === 'write' && DISK_DEVICE.test(path)) findings.note('destructive', 'Overwrites a disk');
  if (!isOutside) return;
  if (access === 'write') findings.note('writesOutside', `Writes outside the project: ${site.shown(path)}`);
  else findings.note('outside', `Reaches outside the project: ${site.shown(path)}`);
}

function noteSensitive({ site, findings }: Inquiry, path: string, access: Access, isOutside: boolean): void {
  if ((access !== 'list' || isOutside) && isSecret(site, path)) {
    findings.note('secrets', `Touches a secret: ${site.shown(path)}`);
  }
  const owner = ownerOf(site, path);
  if (!owner) return;
  // Agents read their own skills and plans all day.
  const readsInstructions = owner === 'agentSettings' && access === 'read' && path.endsWith('.md');
  findings.note(readsInstructions ? 'unproved' : owner, `${OWNER_REASONS[owner]}: ${site.shown(path)}`);
}

/** A tool may hand its path to the kernel as it is, or expand `~` and drop `..` first. The two can differ. */
export function readingsOf(site: Site, typed: string, cwd: string | undefined): string[] {
  const expanded = withHome(typed, site.home);
  if (cwd === undefined && !expanded.startsWith('/')) return [typed];
  return [...new Set([typed, tidied(joined(cwd ?? '/', expanded))])];
}
