import { render } from 'preact';
import { App } from './app.tsx';
import { followAppearance } from './appearance.ts';
import { type Edition, setEdition } from './edition.ts';
import { listenForShortcuts } from './keyboard.ts';
import { followRoute } from './route.ts';
import { followTitle } from './title.ts';

/** Call it after connecting, so that the sign-in code has left the address before anything else reads it. */
export function startApp(edition: Edition): void {
  setEdition(edition);
  followRoute();
  followAppearance();
  followTitle();
  listenForShortcuts();
  render(<App />, document.body);
}
