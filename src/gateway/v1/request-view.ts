import { device } from '../../protocol/device.ts';
import { visible } from '../../protocol/text.ts';
import type { Hint, Rating, RequestView } from '../../protocol/views.ts';
import { sha256 } from '../../system/hash.ts';
import { type Approval, requestIdOf } from './state.ts';

export const OFFLINE = 'Its machine is offline. This is what was last heard.';

const HEADINGS: Record<Approval['actionType'], string> = {
  command_execution: 'Run a command',
  file_change: 'Change files',
  permission: 'Grant a permission',
  tool_use: 'Use a tool',
  other: 'Approve a request',
};

const REASONS: Record<Hint, string> = {
  destructive: 'Destructive',
  secretsTouch: 'Touches secrets',
  productionHint: 'May affect production',
  gitPush: 'Pushes to a remote',
  touchesOutsideProject: 'Reaches outside the project',
  packageInstall: 'Installs packages',
  networkAccess: 'Uses the network',
};

/** The line that our bridge leaves where it cut a preview. It takes no allow for such a request. */
const CUT_MARK = /^\[… cut: \d+ characters in all …\]$/m;

/** Other bridges leave no mark, but fill the preview to its limit: to within one, if that would split a character. */
function wasCut(preview: string): boolean {
  return preview.length >= device.previewChars - 1 || CUT_MARK.test(preview);
}

/** Never Tier A: that takes proof from the whole input, and an unset hint proves nothing. */
function rate({ hints, preview, actionType }: Approval): Rating {
  const isCut = wasCut(preview);
  const writesOutside = hints.touchesOutsideProject && actionType === 'file_change';
  const isGrave = hints.destructive || hints.secretsTouch || hints.productionHint || hints.gitPush || writesOutside;
  const reasons = (Object.keys(REASONS) as Hint[]).filter((hint) => hints[hint]).map((hint) => REASONS[hint]);
  if (isCut) reasons.unshift('Too long to be shown whole');
  return { tier: isGrave || isCut ? 'C' : 'B', hints, reasons };
}

export function whyNotAllowed({ preview, previewHash }: Approval): string | undefined {
  // The hash that an answer carries would stand for other text than the person read.
  if (sha256(preview) !== previewHash) return 'Its preview does not match its hash, so it cannot be allowed.';
  return CUT_MARK.test(preview)
    ? 'It is too long to be shown whole, so it can be allowed only at the machine.'
    : undefined;
}

export function requestView(approval: Approval, isOnline: boolean): RequestView {
  const { sessionId, actionType, preview, at, expiresAt } = approval;
  const isCommand = actionType === 'command_execution';
  const detail = isCommand ? preview.replace(/^\$ /, '') : preview;
  const limitation = isOnline ? whyNotAllowed(approval) : OFFLINE;
  return {
    ...rate(approval),
    id: requestIdOf(approval),
    sessionId,
    // An `edit` would promise a diff, which v1 does not carry.
    kind: isCommand ? 'command' : 'tool',
    createdAt: at,
    expiresAt,
    heading: HEADINGS[actionType],
    preview: visible(preview),
    detail,
    detailLength: detail.length,
    notes: [],
    can: { allow: !limitation, deny: isOnline, note: false },
    limitation,
  };
}
