// Addresses that lead into the app from outside: a pairing link, and a tap on a notification.
import { signal } from '@preact/signals';
import { OPEN_FRAGMENT, PAIR_FRAGMENT } from '../../protocol/gateway-paths.ts';
import { soughtRequestId } from '../inbox/entries.ts';
import { screenHref, sessionHref } from '../shell/route.ts';

/** From a pairing link. It waits here while the person signs in. */
export const linkedPairingCode = signal<string | undefined>(undefined);

function follow(): void {
  const { hash } = location;
  if (hash.startsWith(PAIR_FRAGMENT)) {
    linkedPairingCode.value = hash.slice(PAIR_FRAGMENT.length);
    history.replaceState(null, '', screenHref('machines'));
  } else if (hash.startsWith(OPEN_FRAGMENT)) {
    const [id = '', sessionId = '', ...request] = hash.slice(OPEN_FRAGMENT.length).split('/');
    soughtRequestId.value = request.join('/') || undefined;
    history.replaceState(null, '', sessionHref({ id }, sessionId));
  }
}

/** Call it before the route is followed, which then sees only what these lead to. */
export function followLinks(): void {
  addEventListener('hashchange', follow);
  follow();
}
