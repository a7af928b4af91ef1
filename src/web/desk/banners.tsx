import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { Machine } from '../machines/machine.ts';
import { Banner } from '../shell/banner.tsx';

export function DeskBanners({ machine, retry }: { machine: Machine; retry(): void }): VNode {
  const view = machine.view.value;
  const online = machine.online.value;
  return (
    <div class="banners">
      {!online && (
        <Banner icon="offline" alarm="warning" retry={retry}>
          <strong>Disconnected.</strong> Reconnecting… If it has stopped, run <code>flybridge</code>.
        </Banner>
      )}
      {view?.problems.map((problem) => (
        <Banner key={problem} icon="warning" alarm="danger">
          {plain(problem)}
        </Banner>
      ))}
      {online && view?.link.state === 'stopped' && (
        <Banner icon="offline" alarm="warning">
          {plain(view.link.detail ?? 'The link to the gateway has stopped.')}
        </Banner>
      )}
      {view?.demo && (
        <Banner icon="info">
          <strong>Demo.</strong> These are samples. Nothing runs.
        </Banner>
      )}
    </div>
  );
}
