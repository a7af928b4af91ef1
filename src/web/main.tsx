import { render } from 'preact';
import { DeskTransport } from './machines/desk.ts';
import { Machine, machines } from './machines/machine.ts';
import { App } from './shell/app.tsx';
import { followAppearance } from './shell/appearance.ts';
import { listenForShortcuts } from './shell/keyboard.ts';
import { notifyOfNewEntries } from './shell/notifications.ts';
import { followRoute } from './shell/route.ts';
import { followTitle } from './shell/title.ts';

// First, so that the sign-in code has left the address before anything else reads it.
machines.value = [new Machine('desk', new DeskTransport())];
followRoute();
followAppearance();
followTitle();
listenForShortcuts();
notifyOfNewEntries();
render(<App />, document.body);
