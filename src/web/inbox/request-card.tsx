import type { VNode } from 'preact';
import { useId, useRef } from 'preact/hooks';
import type { Answer } from '../../protocol/app.ts';
import type { RequestView, SessionView, Tier } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { titleOf } from '../sessions/names.ts';
import { Exact } from '../text/exact.tsx';
import { Age } from '../ui/age.tsx';
import { useGuard } from '../ui/guard.ts';
import { Icon } from '../ui/icon.tsx';
import { Note, OutcomeNote } from '../ui/outcome-note.tsx';
import type { Sender } from '../ui/sender.ts';
import { Decision } from './decision.tsx';
import { Detail, useDetail } from './detail.tsx';
import { Origin } from './origin.tsx';
import { Questions } from './questions.tsx';

const TIERS: Record<Tier, string> = {
  A: 'Only reads, inside the project',
  B: 'May change things',
  C: 'High risk: read it with care',
};

interface RequestCardProps {
  machine: Machine;
  session: SessionView;
  request: RequestView;
  sender: Sender;
}

export function RequestCard({ machine, session, request, sender }: RequestCardProps): VNode {
  const card = useRef<HTMLElement>(null);
  const headingId = useId();
  const armed = useGuard(card);
  const detail = useDetail(machine, request);
  const online = machine.online.value;
  const pending = sender.pending.value;
  const { tier, reasons, questions, limitation } = request;
  const notes = request.notes.filter((note) => !reasons.includes(note));
  const hasTier = !questions && (request.kind !== 'unknown' || request.can.allow);
  const outage = machine.caughtUp.value ? `${machine.name.value} is offline` : 'Disconnected';
  const answering = {
    request,
    locked: !armed || !online || pending,
    answer: (answer: Answer) => void sender.send({ type: 'answer', requestId: request.id, answer }),
  };
  return (
    <article ref={card} class={`card tier-${tier}`} aria-labelledby={headingId} data-stop tabIndex={-1}>
      <div class="card-title">
        <h2 id={headingId}>
          <Exact text={request.heading} />
        </h2>
        {(hasTier || tier === 'C') && (
          <span class="tag tier" title={TIERS[tier]}>
            Tier {tier}
          </span>
        )}
        <Age since={request.createdAt} />
      </div>
      <Origin machine={machine} session={session} subagent={request.subagent} link={titleOf(session)} />
      {(tier === 'C' || (reasons.length > 0 && !questions)) && (
        <p class="note reasons">
          <Icon name={tier === 'C' ? 'warning' : 'info'} />
          <span>
            {tier === 'C' && <strong>High risk. </strong>}
            <Exact text={reasons.join(' · ')} />
          </span>
        </p>
      )}
      {!questions && <Detail request={request} detail={detail} locked={answering.locked} />}
      {notes.map((note) => (
        <p key={note} class="remark">
          <Exact text={note} />
        </p>
      ))}
      {questions ? (
        <Questions {...answering} questions={questions} />
      ) : (
        <Decision {...answering} ready={detail.isWhole} />
      )}
      <Note text={online ? limitation : `${outage}, so this cannot be answered. It may no longer be waiting.`} />
      {online && tier === 'C' && machine.view.value?.plainV1 && (
        <Note text="Its machine may refuse to allow this from afar." />
      )}
      {pending && (
        <p class="pending" role="status">
          Sent. Waiting for the agent to take it…
        </p>
      )}
      <OutcomeNote outcome={sender.outcome.value} />
    </article>
  );
}
