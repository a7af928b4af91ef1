import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { LinkView } from '../../protocol/views.ts';
import type { Machine } from '../machines/machine.ts';
import { folderName, shortPath } from '../sessions/names.ts';
import { Button } from '../ui/button.tsx';
import { EntryRow } from '../ui/entry-row.tsx';
import { Group, Row } from '../ui/group.tsx';
import { Note, OutcomeNote } from '../ui/outcome-note.tsx';
import { Screen } from '../ui/screen.tsx';
import { useSender } from '../ui/sender.ts';
import { type Look, State } from '../ui/state.tsx';

const STATES: Record<LinkView['state'] | 'unknown', [label: string, look: Look]> = {
  unpaired: ['Not paired', 'idle'],
  connecting: ['Connecting', 'thinking'],
  connected: ['Connected', 'done'],
  down: ['Down, trying again', 'waiting'],
  stopped: ['Stopped', 'error'],
  unknown: ['Unknown', 'unknown'],
};

export function ProjectsScreen({ machine }: { machine: Machine }): VNode {
  const { home, link, projects = [] } = machine.view.value ?? {};
  const sender = useSender(machine);
  const disabled = !machine.online.value || sender.pending.value;
  const outside = [...machine.sessions.value.values()].filter(({ projectId }) => !projectId);
  const folders = [...new Set(outside.flatMap(({ workspace }) => workspace?.project ?? []))].sort();
  const add = async (folder: string): Promise<boolean> =>
    (await sender.send({ type: 'add_project', folder }))?.status === 'done';
  const outcome = sender.outcome.value;
  return (
    <Screen title="Projects">
      {link && <Link link={link} online={machine.online.value} />}
      <Group title="Registered" hint="A gateway reaches only these folders and their git worktrees.">
        {projects.map(({ id: projectId, name, root }) => (
          <Row key={projectId} title={name} detail={root && plain(shortPath(root, home))}>
            {(armed) => (
              <Button
                look="quiet"
                disabled={disabled || !armed}
                onClick={() => sender.send({ type: 'remove_project', projectId })}
              >
                Remove
              </Button>
            )}
          </Row>
        ))}
        <EntryRow label="Folder" placeholder="~/code/project" action="Add" disabled={disabled} submit={add} />
      </Group>
      {outcome?.status !== 'done' && <OutcomeNote outcome={outcome} />}
      {folders.length > 0 && (
        <Group title="Open, but not registered">
          {folders.map((folder) => (
            <Row key={folder} title={folderName(folder)} detail={plain(shortPath(folder, home))}>
              {(armed) => (
                <Button disabled={disabled || !armed} onClick={() => add(folder)}>
                  Register
                </Button>
              )}
            </Row>
          ))}
        </Group>
      )}
    </Screen>
  );
}

function Link({ link: { state, gateway, detail }, online }: { link: LinkView; online: boolean }): VNode {
  const [label, look] = STATES[online ? state : 'unknown'];
  const howToPair = (
    <>
      To answer from a phone, run <code>flybridge pair URL</code> with your gateway’s address.
    </>
  );
  return (
    <Group title="Gateway">
      <Row
        title={gateway ?? 'None'}
        detail={state === 'unpaired' ? howToPair : online && <Note text={detail} alert />}
        aside={<State look={look} label={label} />}
      />
    </Group>
  );
}
