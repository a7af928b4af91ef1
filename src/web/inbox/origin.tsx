import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { SessionView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { Branch, MachineName } from '../sessions/facts.tsx';
import { projectName } from '../sessions/names.ts';
import { sessionHref } from '../shell/route.ts';

interface OriginProps {
  machine: Machine;
  session: SessionView;
  subagent?: string;
  /** The words of the link to the session. */
  link?: string;
}

/** Where a card comes from. */
export function Origin({ machine, session, subagent, link }: OriginProps): VNode {
  return (
    <p class="facts origin">
      {session.workspace && <strong>{projectName(session)}</strong>}
      <MachineName machine={machine} />
      <Branch session={session} />
      <span>{plain(session.app)}</span>
      {subagent && <span class="tag">Subagent: {plain(subagent)}</span>}
      {link && (
        <a href={sessionHref(machine, session.id)} aria-keyshortcuts="o">
          {link}
        </a>
      )}
    </p>
  );
}
