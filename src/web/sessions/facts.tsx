import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import { type SessionView, type Status, statusLabels } from '../../protocol/views.ts';
import { distinguishingName, type Machine } from '../machines/machine.ts';
import { Age } from '../ui/age.tsx';
import { Icon } from '../ui/icon.tsx';
import { State } from '../ui/state.tsx';

interface OfSession {
  session: SessionView;
}

/** Without a connection, a session may be doing anything. */
function knownStatus({ status }: SessionView, online: boolean): Status | 'unknown' {
  return online ? status : 'unknown';
}

export function StatusLabel({ session, online }: OfSession & { online: boolean }): VNode {
  const status = knownStatus(session, online);
  return (
    <State look={status} label={status === 'unknown' ? 'Unknown' : statusLabels[status]}>
      {online && <Age since={session.statusSince} />}
    </State>
  );
}

export function Branch({ session: { workspace } }: OfSession): VNode | null {
  if (!workspace?.branch) return null;
  return (
    <span class="branch">
      <Icon name="branch" />
      {plain(workspace.branch)}
    </span>
  );
}

export function MachineName({ machine }: { machine: Machine }): VNode | null {
  const name = distinguishingName(machine);
  if (!name) return null;
  return (
    <span>
      <Icon name="machine" />
      {name}
    </span>
  );
}

export function Mode({ session: { mode } }: OfSession): VNode | null {
  if (!mode) return null;
  if (mode.asks) return <span title="Permission mode">{plain(mode.label)}</span>;
  return (
    <span class="unasked" title="This permission mode acts without asking">
      <Icon name="warning" />
      {plain(mode.label)}
      <span class="unseen-text"> (may not ask)</span>
    </span>
  );
}
