import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { Machine } from '../machines/machine.ts';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';

export function Banners({ machine }: { machine: Machine }): VNode {
  const view = machine.view.value;
  return (
    <div class="banners">
      {!machine.online.value && (
        <div class="banner warning" role="alert">
          <Icon name="offline" />
          <p>
            <strong>Disconnected.</strong> Reconnecting… If it has stopped, run <code>flybridge</code>.
          </p>
          <Button onClick={() => machine.reconnect()}>Try now</Button>
        </div>
      )}
      {view?.problems.map((problem) => (
        <div key={problem} class="banner danger" role="alert">
          <Icon name="warning" />
          <p>{plain(problem)}</p>
        </div>
      ))}
      {machine.online.value && view?.link.state === 'stopped' && (
        <div class="banner warning" role="alert">
          <Icon name="offline" />
          <p>{plain(view.link.detail ?? 'The link to the gateway has stopped.')}</p>
        </div>
      )}
      {view?.demo && (
        <div class="banner">
          <Icon name="info" />
          <p>
            <strong>Demo.</strong> These are samples. Nothing runs.
          </p>
        </div>
      )}
    </div>
  );
}
