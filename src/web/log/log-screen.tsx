import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { messageOf, plain } from '../../protocol/text.ts';
import type { LogEntry } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { titleOf } from '../sessions/names.ts';
import { screenHref, sessionHref } from '../shell/route.ts';
import { Exact } from '../text/exact.tsx';
import { Button } from '../ui/button.tsx';
import { Note, OutcomeNote } from '../ui/outcome-note.tsx';
import { Empty, Screen } from '../ui/screen.tsx';

const PAGE = 50;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function LogScreen({ machine }: { machine: Machine }): VNode {
  /** Where each page after the newest begins. A new list, even an equal one, fetches again. */
  const [trail, setTrail] = useState<number[]>([]);
  const [{ entries, error }, setPage] = useState<{ entries?: LogEntry[]; error?: string }>({});
  const caughtUp = machine.caughtUp.value;
  useEffect(() => {
    if (!caughtUp) return;
    // One more than is shown tells whether there are older ones.
    machine.client.fetch({ type: 'log', before: trail.at(-1), limit: PAGE + 1 }).then(
      (page) => setPage({ entries: page }),
      (failure) => setPage({ error: messageOf(failure) }),
    );
  }, [machine, caughtUp, trail]);

  const last = entries && entries.length > PAGE ? entries[PAGE - 1] : undefined;
  const tools = (
    <>
      <Button look="quiet" disabled={!caughtUp} onClick={() => setTrail(trail.slice(0, -1))}>
        {trail.length > 0 ? 'Newer' : 'Refresh'}
      </Button>
      {last && (
        <Button look="quiet" disabled={!caughtUp} onClick={() => setTrail([...trail, last.id])}>
          Older
        </Button>
      )}
    </>
  );
  return (
    <Screen title="Log" tools={tools} back={machine.pairing.value && screenHref('machine', machine)}>
      <Note text={error} alert />
      {entries?.length === 0 ? (
        <Empty icon="list" title="Nothing logged yet">
          <p>Every answer and command is recorded here: what, by whom, from where and when.</p>
        </Empty>
      ) : (
        <ol class="log" aria-label="Log">
          {entries?.slice(0, PAGE).map((entry) => (
            <LogRow key={entry.id} machine={machine} entry={entry} />
          ))}
        </ol>
      )}
    </Screen>
  );
}

function LogRow({ machine, entry }: { machine: Machine; entry: LogEntry }): VNode {
  const { action, at, who, door, detail, outcome, message, sessionId } = entry;
  const session = machine.sessions.peek().get(sessionId ?? '');
  return (
    <li>
      <p class="facts">
        <strong class="action">{action.replace('_', ' ')}</strong>
        <span>
          {plain(who)}, {door}
        </span>
        {session && <a href={sessionHref(machine, session.id)}>{titleOf(session)}</a>}
        <time>{when.format(at)}</time>
      </p>
      {detail && (
        <pre>
          <Exact text={detail} />
        </pre>
      )}
      {outcome !== 'done' && <OutcomeNote outcome={{ status: outcome, message }} quiet />}
    </li>
  );
}
