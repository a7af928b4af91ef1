import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { plain } from '../../protocol/text.ts';
import { type Machine, machines } from '../machines/machine.ts';
import { sessionHref } from '../shell/route.ts';
import { Button } from '../ui/button.tsx';
import { useKept } from '../ui/kept.ts';
import { Note, OutcomeNote } from '../ui/outcome-note.tsx';
import { Screen } from '../ui/screen.tsx';
import { useSender } from '../ui/sender.ts';
import { draftFor } from './draft.ts';
import { Editor } from './editor.tsx';
import { FolderField, knownFolders } from './folder-field.tsx';
import { type Option, Segments } from './segments.tsx';

const MODES = [
  { value: 'normal', label: 'Normal', hint: 'Works as it would in a terminal.' },
  { value: 'plan', label: 'Plan', hint: 'Proposes a plan before it changes anything.' },
  { value: 'read_only', label: 'Read-only', hint: 'Cannot write at all.' },
] as const;
const PLACES = [
  { value: 'here', label: 'In place' },
  { value: 'worktree', label: 'In a new git worktree', hint: 'On a branch of its own, from the last commit.' },
] as const;

/** Kept along with the draft, so that a reload cannot turn a read-only task into one that writes. */
function useChoice<Each extends Option>(
  label: string,
  key: string,
  options: readonly Each[],
): [Each | undefined, VNode | false] {
  const [kept, keep] = useKept(`start.${key}`);
  const chosen = options.find(({ value }) => value === kept) ?? options[0];
  return [chosen, !!chosen && <Segments label={label} options={options} chosen={chosen} onChange={keep} />];
}

export function StartScreen(): VNode {
  const options = machines.value.map((machine) => ({ value: machine.id, label: machine.name.value, machine }));
  const [chosen, machineField] = useChoice('Machine', 'machine', options);
  return (
    <Screen title="Start a session">
      <div class="start">
        {options.length > 1 && machineField}
        {chosen && <StartForm key={chosen.value} machine={chosen.machine} />}
      </div>
    </Screen>
  );
}

function StartForm({ machine }: { machine: Machine }): VNode {
  const { hosts = [], projects = [] } = machine.view.value ?? {};
  const isRemote = machine.pairing.value !== undefined;
  const online = machine.online.value;
  const agents = hosts
    .filter(({ startable }) => startable)
    .map(({ id, display_name }) => ({ value: id, label: plain(display_name) }));
  const registered = projects.map(({ id, name }) => ({ value: id, label: plain(name) }));
  const folders = useMemo(() => knownFolders(machine), [machine]);
  const [cwd = folders[0] ?? '', setFolder] = useKept(`start.${machine.id}.folder`);
  const [agent, agentField] = useChoice('Agent', `${machine.id}.agent`, agents);
  const [project, projectField] = useChoice('Project', `${machine.id}.project`, registered);
  const [mode, modeField] = useChoice(
    'Mode',
    'mode',
    MODES.filter(({ value }) => !isRemote || value !== 'plan'),
  );
  const [place, placeField] = useChoice('Work', 'place', isRemote ? [] : PLACES);
  const draft = draftFor('start');
  const sender = useSender(machine, draft.wasSentAs);

  const obstacle = (): string | undefined => {
    if (!machine.caughtUp.value) return undefined;
    if (!online) return `${machine.name.value} is offline. What you write is kept, and is not sent by itself.`;
    if (machine.view.value?.hosts.length === 0) return 'Waiting for the machine to say which agents it has.';
    if (!agent) return 'No agent can be started on this machine.';
    return isRemote && !project
      ? 'This machine has no projects. In a folder on it, run: flybridge project add'
      : undefined;
  };
  const start = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (!agent) return;
    const where = isRemote ? { projectId: project?.value } : { cwd: cwd.trim(), worktree: place?.value === 'worktree' };
    const settings = { agent: agent.value, mode: mode?.value, ...where };
    const outcome = await draft.send(sender, (message) => ({ type: 'start', ...settings, ...message }));
    if (outcome?.sessionId && sender.isShown) location.hash = sessionHref(machine, outcome.sessionId);
  };
  const outcome = sender.outcome.value;
  return (
    <form class="start" onSubmit={start}>
      <Note text={obstacle()} />
      {agentField}
      {isRemote ? projectField : <FolderField folders={folders} value={cwd} onChange={setFolder} />}
      {modeField}
      {placeField}
      <Editor draft={draft} label="Task" placeholder="What should it do?" takesImages autofocus>
        <Button look="primary" submit disabled={!online || !!obstacle() || !draft.isReady.value}>
          {draft.isSending.value ? 'Starting…' : 'Start'}
        </Button>
      </Editor>
      {outcome?.status !== 'done' && <OutcomeNote outcome={outcome} />}
    </form>
  );
}
