import { existsSync, type FSWatcher, watch } from 'node:fs';
import { basename, dirname } from 'node:path';

/**
 * Calls `onChange` when `path` appears, goes or changes, and for a folder when anything directly in it does.
 * The path, and folders above it, need not exist yet. Nothing is polled. Returns a function that stops.
 */
export function watchPath(path: string, onChange: () => void): () => void {
  let watchers: FSWatcher[] = [];
  let pending: NodeJS.Timeout | undefined;
  let rearm = false;

  const changed = (replaced: boolean): void => {
    rearm ||= replaced;
    // One save is often several events.
    pending ??= setTimeout(() => {
      pending = undefined;
      if (rearm) arm();
      onChange();
    }, 15);
  };
  const observe = (target: string, listener: (event: string, name: string | null) => void): boolean => {
    try {
      watchers.push(watch(target, listener).on('error', () => changed(true)));
      return true;
    } catch {
      return false;
    }
  };
  const disarm = (): void => {
    for (const watcher of watchers) watcher.close();
    watchers = [];
  };
  const arm = (): void => {
    disarm();
    rearm = false;
    // Follows a symlink, so edits to its target count. A rename means that the watched file may have been replaced.
    observe(path, (event) => changed(event === 'rename'));
    for (let step = path; step !== dirname(step); step = dirname(step)) {
      const names = [basename(step), basename(dirname(step)), null];
      if (observe(dirname(step), (_, name) => names.includes(name) && changed(true))) {
        // It may have appeared between the two attempts.
        if (step !== path && existsSync(step)) changed(true);
        break;
      }
    }
  };

  arm();
  return () => {
    clearTimeout(pending);
    disarm();
  };
}
