import type { Facts } from '../../core/agent.ts';
import type { Status } from '../../protocol/views.ts';
import { READ_ONLY_PROFILE } from './read-only.ts';
import type { Model, Settings } from './schemas.ts';
import type { Thread } from './thread.ts';

const OUTCOMES: Record<string, Status> = { completed: 'done', interrupted: 'stopped', failed: 'error' };

export function restingStatus({ info, turn }: Thread): Status {
  return OUTCOMES[turn?.status ?? ''] ?? (info.status.type === 'systemError' ? 'error' : 'idle');
}

export function isPlanning({ settings }: Thread): boolean {
  return settings?.collaborationMode?.mode === 'plan';
}

function permissionsOf({
  approvalPolicy,
  approvalsReviewer,
  sandboxPolicy,
  activePermissionProfile,
}: Settings): NonNullable<Facts['mode']> {
  if (activePermissionProfile?.id === READ_ONLY_PROFILE) return { label: 'Read-only', asks: true };
  const place = { readOnly: 'Reads only', workspaceWrite: 'Sandboxed' }[sandboxPolicy.type];
  if (!place)
    return approvalPolicy === 'untrusted'
      ? { label: 'No sandbox, asks', asks: true }
      : { label: 'No sandbox', asks: false };
  if (approvalPolicy === 'never') return { label: `${place}, never asks`, asks: false };
  return (approvalsReviewer ?? 'user') === 'user'
    ? { label: `${place}, asks`, asks: true }
    : { label: `${place}, auto`, asks: false };
}

/** The mode is not known before a terminal's first prompt. */
export function settingsOf(thread: Thread, models: Model[]): Facts {
  const { info, settings } = thread;
  const model = models.find((each) => each.model === (settings?.model ?? info.model));
  const permissions = settings && permissionsOf(settings);
  return {
    mode: permissions && isPlanning(thread) ? { ...permissions, label: 'Plan' } : permissions,
    effort: (settings ? settings.effort : info.reasoningEffort) ?? model?.defaultReasoningEffort ?? undefined,
    // Codex passes any value on unchecked, so a model that it does not list gets the three that all providers take.
    efforts: model?.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort) ?? [
      'low',
      'medium',
      'high',
    ],
  };
}
