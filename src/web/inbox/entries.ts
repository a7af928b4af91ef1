import { computed, signal } from '@preact/signals';
import type { CommandInput } from '../../protocol/app.ts';
import type { RequestView, SessionView } from '../../protocol/views.ts';
import { type Machine, machines } from '../machines/machine.ts';

/** Something that needs a person: a request, or else the session's finished turn. */
export interface Entry {
  /** Changes if an agent reuses a request's id for something else, so that it becomes a new card. */
  key: string;
  at: number;
  machine: Machine;
  session: SessionView;
  request?: RequestView;
}

function requestsOf(machine: Machine): Entry[] {
  return machine.requests.value.flatMap((request) => {
    const { id, createdAt: at, detailLength, preview, sessionId } = request;
    const session = machine.sessions.value.get(sessionId);
    return session
      ? { key: `${machine.id} ${id} ${at} ${detailLength} ${preview}`, at, machine, session, request }
      : [];
  });
}

function turnsOf(machine: Machine): Entry[] {
  return [...machine.sessions.value.values()]
    .filter(({ unseen }) => unseen)
    .map((session) => {
      const { id, statusSince: at } = session;
      return { key: `${machine.id} ${id} ${at}`, at, machine, session };
    });
}

const isAway = ({ machine }: Entry): boolean => machine.pairing.value?.online === false;

/** Requests, then finished turns, each oldest first. What a gateway last heard from a machine that is offline comes last. */
export const entries = computed(() =>
  [requestsOf, turnsOf]
    .flatMap((of) => machines.value.flatMap(of).sort((a, b) => a.at - b.at))
    .sort((a, b) => Number(isAway(a)) - Number(isAway(b))),
);

export const inboxCount = computed(() => entries.value.filter(({ machine }) => machine.online.value).length);

/** The entry to bring into view, after a click on its notification. */
export const soughtKey = signal<string | undefined>(undefined);

/** The same after a tap on a push, which names a request that the page may not have heard of yet. */
export const soughtRequestId = signal<string | undefined>(undefined);

export function seenCommand({ id, statusSince }: SessionView): CommandInput {
  return { type: 'seen', sessionId: id, statusSince };
}
