import { limits } from '../../protocol/limits.ts';
import { oneLine } from '../../protocol/text.ts';
import type { SessionView } from '../../protocol/views.ts';

export function titleOf({ title }: SessionView): string {
  return oneLine(title, limits.labelChars) || 'Untitled session';
}

/** A bus adapter's session has no folder, so its app stands in. */
export function projectName({ workspace, app }: SessionView): string {
  return oneLine(workspace?.name ?? app, limits.labelChars);
}

export function folderName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1) || path;
}

export function shortPath(path: string, home: string | undefined): string {
  return home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}
