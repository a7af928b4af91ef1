import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import { needsConnecting } from '../agents/host-state.ts';
import { askToSetUp } from '../agents/setup-dialog.tsx';
import { machines } from '../machines/machine.ts';
import { screenHref } from '../shell/route.ts';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/screen.tsx';
import { canNotify, isNotifying, toggleNotifications } from './notifications.ts';

export function EmptyInbox(): VNode {
  const online = machines.value.filter((machine) => machine.online.value);
  if (online.length === 0) {
    return (
      <Empty icon="offline" title="Not connected">
        <p>Whatever needs you will show here once Flybridge is back.</p>
      </Empty>
    );
  }
  const hasSessions = online.some(({ sessions }) => sessions.value.size > 0);
  const unconnected = online.flatMap((machine) =>
    (machine.view.value?.hosts ?? []).filter(needsConnecting).map((host) => ({ machine, host })),
  );
  const connectButtons = unconnected.map(({ machine, host }) => (
    <Button
      key={machine.id + host.id}
      look={hasSessions ? undefined : 'primary'}
      onClick={() => askToSetUp(machine, host, true)}
    >
      Connect {plain(host.display_name)}
    </Button>
  ));
  return hasSessions ? (
    <Empty icon="done" title="Nothing needs you">
      <p>Requests and finished turns land here.</p>
      <div class="actions">
        {connectButtons}
        {canNotify && !isNotifying.value && <Button onClick={toggleNotifications}>Turn on notifications</Button>}
      </div>
    </Empty>
  ) : (
    <Empty icon="inbox" title={unconnected.length > 0 ? 'Connect your agents' : 'No sessions yet'}>
      <p>
        {unconnected.length > 0 ? 'Then run' : 'Run'} <code>claude</code> or <code>codex</code> in any terminal, as
        usual, and it shows here. Or <a href={screenHref('start')}>start a session</a> from this page.
      </p>
      <div class="actions">{connectButtons}</div>
    </Empty>
  );
}
