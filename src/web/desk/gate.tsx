import type { VNode } from 'preact';
import { limits } from '../../protocol/limits.ts';
import { link } from '../machines/connection.ts';
import { Connecting, Gate } from '../shell/gate.tsx';

const WORDS = {
  offline: ['Flybridge is not answering', 'This page connects by itself once it is running. To start it, run:'],
  no_link: ['Sign in from your terminal', 'To open this page with a link that signs this browser in, run:'],
  spent_link: [
    'That link no longer works',
    `A link signs in once, within ${limits.signInLinkMs / 60_000} minutes. For a new one, run:`,
  ],
  expired: ['You are signed out', 'This browser’s sign-in has ended. For a new link, run:'],
} as const;

export function DeskGate(): VNode {
  const state = link.value;
  if (state === 'connecting' || state === 'online') return <Connecting />;
  const [title, advice] = WORDS[state === 'too_many' ? 'spent_link' : state];
  return (
    <Gate title={title}>
      <p>{advice}</p>
      <code>flybridge</code>
    </Gate>
  );
}
