import type { VNode } from 'preact';
import { limits } from '../../protocol/limits.ts';
import type { Machine } from '../machines/machine.ts';
import { Logo } from '../ui/icon.tsx';

const WORDS = {
  offline: ['Flybridge is not answering', 'This page connects by itself once it is running. To start it, run:'],
  no_link: ['Sign in from your terminal', 'To open this page with a link that signs this browser in, run:'],
  spent_link: [
    'That link no longer works',
    `A link signs in once, within ${limits.signInLinkMs / 60_000} minutes. For a new one, run:`,
  ],
  expired: ['You are signed out', 'This browser’s sign-in has ended. For a new link, run:'],
} as const;

/** Stands in for the app until a machine has been heard from. */
export function Gate({ machine }: { machine: Machine }): VNode {
  const link = machine.link.value;
  if (link === 'connecting' || link === 'online') {
    return (
      <main class="gate connecting">
        <h1>Connecting…</h1>
      </main>
    );
  }
  const [title, advice] = WORDS[link];
  return (
    <main class="gate">
      <Logo />
      <h1>{title}</h1>
      <p>{advice}</p>
      <code>flybridge</code>
    </main>
  );
}
