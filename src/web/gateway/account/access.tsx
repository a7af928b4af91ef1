// Who can get in: this user's logins, and the people whom the owner has invited.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Account, LoginView, SignInCode } from '../../../protocol/gateway.ts';
import { plain } from '../../../protocol/text.ts';
import { forgetAll } from '../../storage.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { EntryRow } from '../../ui/entry-row.tsx';
import { Group, Row } from '../../ui/group.tsx';
import { Note } from '../../ui/outcome-note.tsx';
import { account, ask } from '../client.ts';
import { unsubscribe } from '../push.ts';
import { Code, CopyButton } from '../secret.tsx';
import { Confirm } from './confirm.tsx';
import { useTask } from './task.ts';
import { when } from './when.ts';

async function signOut(loginId: string): Promise<void> {
  // The socket may close before the result comes.
  await ask({ type: 'revoke_login', loginId }).catch((error) => {
    if (account.peek()) throw error;
  });
  await unsubscribe().catch(() => {});
  forgetAll();
  location.replace('/');
}

function describe({ usedAt, push }: LoginView, isThisOne: boolean): string {
  const notifications = push && (push.gone ? 'Notifications have stopped' : 'Notifications on');
  return [isThisOne ? 'This device' : `Used ${when(usedAt)}`, notifications].filter(Boolean).join(' · ');
}

export function Logins({ account: { logins, loginId } }: { account: Account }): VNode {
  const [code, setCode] = useState<SignInCode>();
  const { disabled, error, run } = useTask();
  const revoker = ({ id, name }: LoginView): VNode =>
    id === loginId ? (
      <Confirm
        label="Sign out"
        question="Sign out?"
        consequence="Its drafts are deleted. Signing in again takes a new code."
        work={() => signOut(id)}
      />
    ) : (
      <Confirm
        label="Revoke"
        question={`Revoke ${name}?`}
        consequence="It is signed out at once, and gets no more notifications."
        work={() => ask({ type: 'revoke_login', loginId: id })}
      />
    );
  const add = (): unknown => run(async () => setCode(await ask({ type: 'new_sign_in_code' })));
  return (
    <>
      <Group title="Signed in">
        {logins.map((login) => (
          <Row
            key={login.id}
            title={login.name}
            detail={describe(login, login.id === loginId)}
            aside={revoker(login)}
          />
        ))}
        <Row
          title="Another phone or browser"
          aside={
            <Button disabled={disabled} onClick={add}>
              Get a code
            </Button>
          }
        />
      </Group>
      <Note text={error} alert />
      {code && <CodeDialog title="Sign in another device" code={code} onClose={() => setCode(undefined)} />}
    </>
  );
}

export function Guests({ guests }: Pick<Account, 'guests'>): VNode {
  const [invitation, setInvitation] = useState<{ name: string; code: SignInCode }>();
  const { disabled, error, run } = useTask();
  const invite = (name: string): Promise<boolean> =>
    run(async () => setInvitation({ name, code: await ask({ type: 'invite', name }) }));
  return (
    <>
      <Group title="Invitations" hint="Each person pairs their own machines, and sees only those.">
        {guests.map(({ id, name, joined, invitedAt }) => (
          <Row
            key={id}
            title={name}
            detail={joined ? 'Joined' : `Invited ${when(invitedAt)}`}
            aside={
              <Confirm
                label="Remove"
                question={`Remove ${name}?`}
                consequence={
                  joined ? 'Their logins and machines are revoked at once.' : 'The invitation stops working.'
                }
                work={() => ask({ type: 'remove_user', userId: id })}
              />
            }
          />
        ))}
        <EntryRow
          label="Name of the person to invite"
          placeholder="Name"
          action="Invite"
          disabled={disabled}
          submit={invite}
        />
      </Group>
      <Note text={error} alert />
      {invitation && (
        <CodeDialog
          title={`Invite ${plain(invitation.name)}`}
          code={invitation.code}
          onClose={() => setInvitation(undefined)}
        />
      )}
    </>
  );
}

function CodeDialog({ title, code, onClose }: { title: string; code: SignInCode; onClose(): void }): VNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>
        Open the link on the other device, or go to <strong>{new URL(code.link).host}</strong> and type:
      </p>
      <Code code={code.code} />
      <p class="hint">It works once, until {when(code.expiresAt)}, and is not shown again.</p>
      <div class="actions">
        <CopyButton label="Copy link" text={code.link} primary />
        <CopyButton label="Copy code" text={code.code} />
      </div>
    </Dialog>
  );
}
