import { computed } from '@preact/signals';
import type { VNode } from 'preact';
import { oneLine } from '../../protocol/text.ts';
import type { Outcome } from '../../protocol/views.ts';
import { now } from '../environment.ts';
import { machines } from '../machines/machine.ts';
import { screenHref, sessionHref } from '../shell/route.ts';
import { Age } from '../ui/age.tsx';
import { Group } from '../ui/group.tsx';
import { type Look, State } from '../ui/state.tsx';

const RECENT_MINUTES = 10;
const MOST_SHOWN = 3;
const TEXT_CHARS = 200;
const STATES: Record<Outcome['status'] | 'sent', [label: string, look: Look]> = {
  sent: ['Sent', 'thinking'],
  done: ['Taken', 'done'],
  failed: ['Failed', 'error'],
  unknown: ['Unknown', 'waiting'],
};

const minute = computed(() => Math.floor(now.value / 60_000));

/** The newest few, and never at the cost of one that has not been taken. */
const recent = computed(() =>
  machines.value
    .flatMap((machine) => machine.commands.value.map((command) => ({ machine, ...command })))
    .filter(({ at }) => at / 60_000 > minute.value - RECENT_MINUTES)
    .sort((a, b) => b.at - a.at)
    .filter(({ outcome }, index) => index < MOST_SHOWN || outcome?.status !== 'done'),
);

/** How each recent command went, by the machine's own word. It is the gateway's record, so it outlasts a reload. */
export function SentList(): VNode | null {
  if (recent.value.length === 0) return null;
  return (
    <Group title="Recently sent">
      {recent.value.map(({ machine, key, at, action, detail, sessionId = '', outcome }) => {
        const [label, look] = STATES[outcome?.status ?? 'sent'];
        const session = machine.sessions.value.get(sessionId);
        return (
          <a key={key} class="row sent" href={session ? sessionHref(machine, sessionId) : screenHref('log', machine)}>
            <div>
              <p>
                <strong>{action.replace('_', ' ')}</strong> {oneLine(detail || (session?.title ?? ''), TEXT_CHARS)}
              </p>
              {outcome && outcome.status !== 'done' && <p class="hint">{oneLine(outcome.message, TEXT_CHARS)}</p>}
            </div>
            <State look={look} label={label}>
              <Age since={at} />
            </State>
          </a>
        );
      })}
    </Group>
  );
}
