import type { VNode } from 'preact';
import { link } from '../machines/connection.ts';
import { Banner } from '../shell/banner.tsx';
import { screenHref } from '../shell/route.ts';
import { reconnect } from './client.ts';
import { pushIsDead } from './push.ts';

export function Banners(): VNode {
  return (
    <div class="banners">
      {link.value === 'connecting' && <Banner icon="thinking">Catching up…</Banner>}
      {link.value === 'offline' && (
        <Banner icon="offline" alarm="warning" retry={reconnect}>
          <strong>Disconnected</strong> from the gateway. Reconnecting…
        </Banner>
      )}
      {pushIsDead.value && (
        <Banner icon="bellOff" alarm="warning">
          Notifications have stopped. <a href={screenHref('settings')}>Turn them on again</a>
        </Banner>
      )}
    </div>
  );
}
