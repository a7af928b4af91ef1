import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { Composer } from '../compose/composer.tsx';
import { draftFor } from '../compose/draft.ts';
import { isVisible } from '../environment.ts';
import { entries, seenCommand } from '../inbox/entries.ts';
import { EntryList } from '../inbox/entry-list.tsx';
import type { Machine } from '../machines/machine.ts';
import { Reach } from '../projects/reach.tsx';
import { screenHref } from '../shell/route.ts';
import { Note } from '../ui/outcome-note.tsx';
import { Empty, Screen } from '../ui/screen.tsx';
import { ActivityFeed } from './activity.tsx';
import { Queue } from './queue.tsx';
import { SessionHeader } from './session-header.tsx';

interface SessionScreenProps {
  machine: Machine;
  sessionId: string;
}

export function SessionScreen({ machine, sessionId }: SessionScreenProps): VNode | null {
  const session = useComputed(() => machine.sessions.value.get(sessionId)).value;
  const isBeingRead = isVisible.value && machine.caughtUp.value;
  useEffect(() => {
    if (session?.unseen && isBeingRead) void machine.client.command(seenCommand(session));
  }, [machine, session, isBeingRead]);

  const draft = draftFor(`${machine.id} ${sessionId}`);
  if (!machine.view.value) return null;
  if (!session) return <Ended machine={machine} unsent={draft.text.value} />;
  return (
    <div class="session">
      <SessionHeader machine={machine} session={session} />
      <ActivityFeed machine={machine} session={session} />
      <Requests machine={machine} sessionId={sessionId} />
      <div class="column session-foot">
        <Queue machine={machine} session={session} />
        <Reach machine={machine} session={session} />
        <Note text={session.limitation} />
        {(session.can.send || draft.text.value !== '') && (
          <Composer machine={machine} session={session} draft={draft} />
        )}
      </div>
    </div>
  );
}

function Requests({ machine, sessionId }: SessionScreenProps): VNode {
  const own = entries.value.filter((entry) => entry.machine === machine && entry.request?.sessionId === sessionId);
  return (
    <div class="scroller session-requests">
      <div class="column">
        <EntryList entries={own} />
      </div>
    </div>
  );
}

function Ended({ machine, unsent }: { machine: Machine; unsent: string }): VNode {
  return (
    <Screen title="Session">
      <Empty icon="stopped" title="This session has ended">
        <p>
          What was answered or sent is in <a href={screenHref('log', machine)}>the log</a>.
          {unsent && ' You had not sent this:'}
        </p>
        {unsent && <pre class="unsent">{unsent}</pre>}
      </Empty>
    </Screen>
  );
}
