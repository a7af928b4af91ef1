// Two passes. The scan looks for harm and may miss some. The proof admits only what it wholly understands.
import type { Rating } from '../../protocol/views.ts';
import type { Action } from '../agent.ts';
import type { Paths } from '../ports.ts';
import { type Inquiry, noteAccess } from './access.ts';
import { type Deed, isDeed, rateByKind } from './deeds.ts';
import { Findings, Unreadable } from './findings.ts';
import { doubtAbout } from './proof/prove.ts';
import { Scan } from './scan/scan.ts';
import { scanScript } from './scan/script.ts';
import { Site } from './site.ts';
import { scanEdit, scanTool } from './tool.ts';

export interface Place {
  /** The session's own working tree, and the folder that it works in. Unknown for a bus adapter's session. */
  root?: string;
  cwd?: string;
  paths: Paths;
}

/** Never throws. */
export function rate(action: Action, place: Place, previewWasCut: boolean): Rating {
  if (!isDeed(action)) return rateByKind(action);
  const findings = new Findings();
  if (previewWasCut) findings.note('unreadable', 'Too long to preview whole');
  try {
    examine(action, place, findings);
  } catch (error) {
    findings.note('unreadable', error instanceof Unreadable ? error.message : 'Could not be checked');
  }
  return findings.rating();
}

function examine(deed: Deed, place: Place, findings: Findings): void {
  const site = new Site(place.paths, place.root ?? place.cwd);
  const inquiry = { site, findings };
  const sessionFolder = folderAt(site, place.cwd ?? place.root, undefined);
  const cwd =
    deed.kind === 'command' && deed.cwd !== undefined ? folderAt(site, deed.cwd, sessionFolder) : sessionFolder;

  scan(inquiry, deed, cwd);
  if (site.ranOutOfLookups) findings.note('unreadable', 'Names too many paths to check');
  if (!findings.isEmpty) return;

  const doubt =
    place.root === undefined || cwd === undefined ? 'The project is not known' : doubtAbout(deed, site, cwd);
  if (doubt !== undefined) findings.note('unproved', doubt);
}

function folderAt(site: Site, path: string | undefined, from: string | undefined): string | undefined {
  return path !== undefined && (path.startsWith('/') || from !== undefined) ? site.resolve(path, from).path : undefined;
}

function scan(inquiry: Inquiry, deed: Deed, cwd: string | undefined): void {
  if (deed.kind === 'edit') scanEdit(inquiry, deed.files, cwd);
  else if (deed.kind === 'tool') scanTool(inquiry, deed, cwd);
  else {
    if (deed.leavesSandbox) inquiry.findings.note('unproved', 'Runs outside the sandbox');
    if (cwd !== undefined) noteAccess(inquiry, cwd, undefined, 'list');
    scanScript(new Scan(inquiry, cwd), deed.command);
  }
}
