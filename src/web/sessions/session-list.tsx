import { computed } from '@preact/signals';
import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { SessionView } from '../../protocol/views.ts';
import { isWide } from '../environment.ts';
import { type Machine, machines } from '../machines/machine.ts';
import { Presence } from '../machines/presence.tsx';
import { isDeskOnly } from '../projects/reach.tsx';
import { route, screenHref, sessionHref } from '../shell/route.ts';
import { Icon } from '../ui/icon.tsx';
import { LongList } from '../ui/long-list.tsx';
import { Branch, Mode, StatusLabel } from './facts.tsx';
import { projectName, titleOf } from './names.ts';

interface Member {
  machine: Machine;
  session: SessionView;
}

interface Project {
  key: string;
  name: string;
  path?: string;
  members: Member[];
}

const byName = new Intl.Collator(undefined, { numeric: true });

type ListRow = Machine | Project | Member;

/** Projects by name, each followed by its sessions in the order that they began. No change of state moves a row. */
function rowsOf(machine: Machine): ListRow[] {
  const projects = new Map<string, Project>();
  for (const session of machine.sessions.value.values()) {
    const path = session.workspace?.project;
    const key = `${machine.id} ${path ?? session.app}`;
    const project = projects.get(key) ?? { key, path, name: projectName(session), members: [] };
    project.members.push({ machine, session });
    projects.set(key, project);
  }
  const sorted = [...projects.values()].sort((a, b) => byName.compare(a.name, b.name));
  return [...(machine.pairing.value ? [machine] : []), ...sorted.flatMap((project) => [project, ...project.members])];
}

const rows = computed(() => machines.value.flatMap(rowsOf));

function drawRow(row: ListRow): VNode {
  if ('pairing' in row) return <MachineRow key={row.id} machine={row} />;
  if ('session' in row) return <SessionRow key={row.machine.id + row.session.id} {...row} />;
  return (
    <h3 key={row.key} class="project" title={row.path?.startsWith('/') ? plain(row.path) : undefined}>
      <span>{row.name}</span> <span class="hint">{row.members.length}</span>
    </h3>
  );
}

export function SessionList(): VNode {
  return (
    <section class="sessions" aria-label="Sessions">
      <h2 class="unseen-text">Sessions</h2>
      {rows.value.length === 0 && isWide.value && <p class="hint no-sessions">Sessions show here, by project.</p>}
      <LongList items={rows.value} batch={16} rowHeight={52} draw={drawRow} />
    </section>
  );
}

function MachineRow({ machine }: { machine: Machine }): VNode {
  return (
    <a class="machine-row" href={screenHref('machine', machine)}>
      <Icon name="machine" />
      <strong>{machine.name}</strong>
      <Presence machine={machine} />
    </a>
  );
}

function SessionRow({ machine, session }: Member): VNode {
  const { sessionId, machineId } = route.value;
  const isOpen = sessionId === session.id && machineId === machine.id;
  return (
    <a class="session-row" href={sessionHref(machine, session.id)} aria-current={isOpen ? 'page' : undefined} data-stop>
      <span class={session.unseen ? 'title unseen' : 'title'}>{titleOf(session)}</span>
      <StatusLabel session={session} online={machine.online.value} />
      <span class="facts">
        <span>{plain(session.app)}</span>
        {isDeskOnly({ machine, session }) && <span title="No gateway can reach it">Desk only</span>}
        <Branch session={session} />
        <Mode session={session} />
        {session.effort && <span title="Effort">{plain(session.effort)}</span>}
      </span>
    </a>
  );
}
