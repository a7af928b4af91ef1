import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { plain } from '../../protocol/text.ts';
import type { Machine } from '../machines/machine.ts';
import { folderName, shortPath } from '../sessions/names.ts';
import { screenHref, sessionHref } from '../shell/route.ts';
import { recall, remember } from '../storage.ts';
import { Button } from '../ui/button.tsx';
import { OutcomeNote } from '../ui/outcome-note.tsx';
import { Empty, Screen } from '../ui/screen.tsx';
import { useSender } from '../ui/sender.ts';
import { draftFor } from './draft.ts';
import { Editor } from './editor.tsx';
import { Segments } from './segments.tsx';

const TITLE = 'Start a session';
const MOST_SUGGESTED = 6;
const MODES = [
  { value: 'normal', label: 'Normal', hint: 'Works as it would in a terminal.' },
  { value: 'plan', label: 'Plan', hint: 'Proposes a plan before it changes anything.' },
  { value: 'read_only', label: 'Read-only', hint: 'Cannot write at all.' },
] as const;
const PLACES = [
  { value: 'here', label: 'In place', hint: undefined },
  { value: 'worktree', label: 'In a new git worktree', hint: 'On a branch of its own, from the last commit.' },
] as const;

/** Where sessions have run, the most recent first, and then the other projects. */
function knownFolders(machine: Machine): string[] {
  const { home, projects = [] } = machine.view.peek() ?? {};
  const sessions = [...machine.sessions.peek().values()].sort((a, b) => b.updatedAt - a.updatedAt);
  const roots = [...sessions.map(({ workspace }) => workspace), ...projects].flatMap((place) => place?.root ?? []);
  return [...new Set(roots.map((root) => shortPath(root, home)))];
}

/** Kept along with the draft, so that a reload cannot turn a read-only task into one that writes. */
function useKept(key: string): [string | undefined, (value: string) => void] {
  const [value, setValue] = useState(() => recall(key));
  return [
    value,
    (next) => {
      remember(key, next);
      setValue(next);
    },
  ];
}

export function StartScreen({ machine }: { machine: Machine }): VNode {
  const hosts = machine.view.value?.hosts.filter(({ startable }) => startable) ?? [];
  const folders = useMemo(() => knownFolders(machine), [machine]);
  const [chosenAgent, setAgent] = useKept(`start.${machine.id}.agent`);
  const [cwd = folders[0] ?? '', setFolder] = useKept(`start.${machine.id}.folder`);
  const [chosenMode, setMode] = useKept(`start.${machine.id}.mode`);
  const [chosenPlace, setPlace] = useKept(`start.${machine.id}.place`);
  const sender = useSender(machine);
  const draft = draftFor(machine.id);
  const agent = (hosts.find(({ id }) => id === chosenAgent) ?? hosts[0])?.id;
  const mode = MODES.find(({ value }) => value === chosenMode) ?? MODES[0];
  const place = PLACES.find(({ value }) => value === chosenPlace) ?? PLACES[0];
  if (!agent) {
    return (
      <Screen title={TITLE}>
        <Empty icon="plug" title="No agent can be started here">
          <p>
            See <a href={screenHref('agents')}>Agents</a> for what this machine has.
          </p>
        </Empty>
      </Screen>
    );
  }

  const start = async (event: Event): Promise<void> => {
    event.preventDefault();
    const settings = { agent, cwd: cwd.trim(), mode: mode.value, worktree: place.value === 'worktree' };
    const outcome = await draft.send(sender, (message) => ({ type: 'start', ...settings, ...message }));
    if (outcome?.sessionId && sender.isShown) location.hash = sessionHref(machine, outcome.sessionId);
  };
  const isSending = draft.isSending.value;
  const agents = hosts.map(({ id, display_name }) => ({ value: id, label: plain(display_name) }));
  return (
    <Screen title={TITLE}>
      <form class="start" onSubmit={start}>
        <Segments label="Agent" options={agents} value={agent} onChange={setAgent} />
        <div class="field">
          <label class="label" for="folder">
            Folder
          </label>
          <input
            id="folder"
            type="text"
            list="folders"
            placeholder="~/code/project"
            autocapitalize="off"
            spellcheck={false}
            required
            value={cwd}
            onInput={({ currentTarget }) => setFolder(currentTarget.value)}
          />
          <datalist id="folders">
            {folders.map((folder) => (
              <option key={folder} value={folder} />
            ))}
          </datalist>
          <div class="suggestions">
            {folders.slice(0, MOST_SUGGESTED).map((folder) => (
              <Button key={folder} title={folder} aria-pressed={folder === cwd} onClick={() => setFolder(folder)}>
                {plain(folderName(folder))}
              </Button>
            ))}
          </div>
        </div>
        <Segments label="Mode" options={MODES} value={mode.value} hint={mode.hint} onChange={setMode} />
        <Segments label="Work" options={PLACES} value={place.value} hint={place.hint} onChange={setPlace} />
        <Editor draft={draft} label="Task" placeholder="What should it do?" takesImages autofocus>
          <Button look="primary" submit disabled={!machine.online.value || isSending || !draft.text.value.trim()}>
            {isSending ? 'Starting…' : 'Start'}
          </Button>
        </Editor>
        <OutcomeNote outcome={sender.outcome.value} />
      </form>
    </Screen>
  );
}
