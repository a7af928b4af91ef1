import type { VNode } from 'preact';
import { link } from '../machines/connection.ts';
import { machines } from '../machines/machine.ts';
import { screenHref } from '../shell/route.ts';
import { Empty } from '../ui/screen.tsx';
import { canPush, push } from './push.ts';

const list = new Intl.ListFormat('en');

export function EmptyInbox(): VNode {
  const all = machines.value;
  if (link.value !== 'online' || all.some(({ caughtUp }) => !caughtUp.value)) {
    return (
      <Empty icon="unknown" title="Not up to date">
        <p>Whatever needs you will show here once the gateway answers.</p>
      </Empty>
    );
  }
  if (all.length === 0) {
    return (
      <Empty icon="machine" title="No machines yet">
        <p>Pair the computer that your agents run on, and what they ask shows here.</p>
        <div class="actions">
          <a class="button primary" href={screenHref('machines')}>
            Pair a machine
          </a>
        </div>
      </Empty>
    );
  }
  const offline = all.filter(({ online }) => !online.value).map(({ name }) => name.value);
  const isBlind = offline.length === all.length;
  return (
    <Empty icon={isBlind ? 'offline' : 'done'} title={isBlind ? 'No machine is online' : 'Nothing needs you'}>
      <p>
        {offline.length > 0
          ? `Whatever waits on ${list.format(offline)} will show once it is back.`
          : 'Requests and finished turns land here.'}
      </p>
      <div class="actions">
        {canPush && !push.value && (
          <a class="button" href={screenHref('settings')}>
            Set up notifications
          </a>
        )}
      </div>
    </Empty>
  );
}
