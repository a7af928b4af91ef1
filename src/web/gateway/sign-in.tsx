import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { SIGN_IN_FRAGMENT } from '../../protocol/desk.ts';
import { link } from '../machines/connection.ts';
import type { Refusal } from '../machines/credentials.ts';
import { Connecting, Gate } from '../shell/gate.tsx';
import { Button } from '../ui/button.tsx';
import { Note } from '../ui/outcome-note.tsx';
import { TextField } from '../ui/text-field.tsx';
import { signInWith } from './client.ts';

const TROUBLES: Record<Refusal | 'offline', string | undefined> = {
  no_link: undefined,
  spent_link: 'That code is wrong, used or expired. Each works once.',
  expired: 'This device has been signed out.',
  too_many: 'Too many codes were tried. Wait a minute, then try again.',
  offline: 'The gateway cannot be reached. Trying again…',
};

export function SignIn(): VNode {
  const [typed, setTyped] = useState('');
  const state = link.value;
  const isBusy = state === 'connecting' || state === 'online';
  if (isBusy && !typed) return <Connecting />;
  if (state === 'offline' && !typed) {
    return (
      <Gate title="The gateway is not answering">
        <p>This connects by itself once the gateway and your network are back.</p>
      </Gate>
    );
  }
  const submit = (event: Event): void => {
    event.preventDefault();
    // A whole link may have been pasted.
    signInWith(typed.trim().split(SIGN_IN_FRAGMENT).at(-1) ?? '');
  };
  return (
    <Gate title="Sign in">
      <p>Type or paste your sign-in code or link.</p>
      <form onSubmit={submit}>
        <TextField label="Sign-in code" placeholder="XXXX-XXXX-…" value={typed} onInput={setTyped} />
        <Button look="primary" submit disabled={isBusy || !typed.trim()}>
          {isBusy ? 'Signing in…' : 'Sign in'}
        </Button>
        {!isBusy && <Note text={TROUBLES[state]} alert />}
      </form>
      <p class="hint">
        For a code, open Settings on a device that is signed in, or on the server run{' '}
        <code>flybridge gateway owner-link</code>
      </p>
    </Gate>
  );
}
