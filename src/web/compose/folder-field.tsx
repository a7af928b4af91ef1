import type { VNode } from 'preact';
import { plain } from '../../protocol/text.ts';
import type { Machine } from '../machines/machine.ts';
import { folderName, shortPath } from '../sessions/names.ts';
import { Button } from '../ui/button.tsx';
import { TextField } from '../ui/text-field.tsx';

const MOST_SUGGESTED = 6;

/** Where sessions have run, the most recent first, and then the other projects. */
export function knownFolders(machine: Machine): string[] {
  const { home, projects = [] } = machine.view.peek() ?? {};
  const sessions = [...machine.sessions.peek().values()].sort((a, b) => b.updatedAt - a.updatedAt);
  const roots = [...sessions.map(({ workspace }) => workspace), ...projects].flatMap((place) => place?.root ?? []);
  return [...new Set(roots.map((root) => shortPath(root, home)))];
}

interface FolderFieldProps {
  folders: string[];
  value: string;
  onChange(value: string): void;
}

export function FolderField({ folders, value, onChange }: FolderFieldProps): VNode {
  return (
    <div class="field">
      <label class="label" for="folder">
        Folder
      </label>
      <TextField
        id="folder"
        label="Folder"
        list="folders"
        placeholder="~/code/project"
        required
        value={value}
        onInput={onChange}
      />
      <datalist id="folders">
        {folders.map((folder) => (
          <option key={folder} value={folder} />
        ))}
      </datalist>
      <div class="suggestions">
        {folders.slice(0, MOST_SUGGESTED).map((folder) => (
          <Button key={folder} title={folder} aria-pressed={folder === value} onClick={() => onChange(folder)}>
            {plain(folderName(folder))}
          </Button>
        ))}
      </div>
    </div>
  );
}
