import type { Rating } from '../../protocol/views.ts';
import type { Action } from '../agent.ts';
import type { Paths } from '../ports.ts';

export interface Place {
  /** The session's own working tree, and the folder that it works in. Unknown for a bus adapter's session. */
  root?: string;
  cwd?: string;
  paths: Paths;
}

/** Nothing is proved harmless, so nothing is Tier A. What cannot be shown whole is Tier C. */
export function rate(_action: Action, _place: Place, previewWasCut: boolean): Rating {
  const hints = {
    touchesOutsideProject: false,
    networkAccess: false,
    destructive: false,
    gitPush: false,
    packageInstall: false,
    secretsTouch: false,
    productionHint: false,
  };
  return previewWasCut
    ? { tier: 'C', hints, reasons: ['Too long to preview whole'] }
    : { tier: 'B', hints, reasons: [] };
}
