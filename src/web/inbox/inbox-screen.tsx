import type { VNode } from 'preact';
import { isWide } from '../environment.ts';
import { SessionList } from '../sessions/session-list.tsx';
import { edition } from '../shell/edition.ts';
import { Button } from '../ui/button.tsx';
import { Screen } from '../ui/screen.tsx';
import { toast } from '../ui/toasts.tsx';
import { entries, seenCommand } from './entries.ts';
import { EntryList } from './entry-list.tsx';

export function InboxScreen(): VNode {
  const turns = entries.value.filter(({ request, machine }) => !request && machine.caughtUp.value);
  const dismissAll = async (): Promise<void> => {
    const outcomes = await Promise.all(
      turns.map(({ machine, session }) => machine.client.command(seenCommand(session))),
    );
    const trouble = outcomes.find(({ status }) => status !== 'done');
    if (trouble) toast(trouble);
  };
  const tools = (
    <>
      {turns.length > 1 && (
        <Button look="quiet" onClick={dismissAll}>
          Dismiss {turns.length} finished
        </Button>
      )}
      {!isWide.value && edition.Tools && <edition.Tools />}
    </>
  );
  return (
    <Screen title="Inbox" tools={tools}>
      <EntryList entries={entries.value} empty={<edition.EmptyInbox />} />
      {edition.InboxFoot && <edition.InboxFoot />}
      {!isWide.value && <SessionList />}
    </Screen>
  );
}
