import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Paths } from '../core/ports.ts';
import type { Workspace } from '../protocol/views.ts';
import { smallFileBytes, systemDisk } from './disk.ts';

function smallFile(path: string): string | undefined {
  return smallFileBytes(path, 8192)?.toString().trim();
}

function branchOf(head: string): string | undefined {
  const branch = /^ref: refs\/heads\/(.+)$/.exec(head)?.[1] ?? /^[0-9a-f]{7}/.exec(head)?.[0];
  // A reftable repository keeps only this placeholder in HEAD.
  return branch === '.invalid' ? undefined : branch;
}

/** Reads git's own small files. Running git for every change of state is how peers end up with hundreds of children. */
function workspaceOf(cwd: string): Workspace {
  for (let root = cwd; root !== dirname(root); root = dirname(root)) {
    const dotGit = join(root, '.git');
    const gitFolder = resolve(root, smallFile(dotGit)?.replace(/^gitdir: /, '') ?? dotGit);
    const head = smallFile(join(gitFolder, 'HEAD'));
    if (head === undefined) continue;
    const common = smallFile(join(gitFolder, 'commondir'));
    const project = common === undefined ? root : resolve(gitFolder, common).replace(/\/\.git$/, '');
    return { root, project, name: basename(project), branch: branchOf(head) };
  }
  return { root: cwd, project: cwd, name: basename(cwd) || cwd };
}

function folder(typed: string): string {
  const path = typed.replace(/^~(?=\/|$)/, () => homedir());
  if (!isAbsolute(path)) throw new Error(`"${typed}" is not a full path. Begin it with / or ~/.`);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder ${path}.`);
  return realpathSync.native(path);
}

function realFolder(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function placesOf(path: string): string[] {
  const real = realFolder(path);
  if (real === undefined) return [];
  const { root, project } = workspaceOf(real);
  if (project === root) return [real];
  // Any folder can say that it is a worktree. It is one only if the repository says so too.
  const gitFolder = realFolder(resolve(root, smallFile(join(root, '.git'))?.replace(/^gitdir: /, '') ?? '')) ?? '';
  const main = realFolder(project);
  const acknowledged =
    main !== undefined &&
    [join(main, '.git', 'worktrees'), join(main, 'worktrees')].includes(dirname(gitFolder)) &&
    realFolder(resolve(gitFolder, smallFile(join(gitFolder, 'gitdir')) ?? '')) === join(root, '.git');
  return acknowledged ? [real, join(main, relative(root, real))] : [real];
}

export const systemPaths: Paths = { home: homedir(), workspaceOf, folder, placesOf, disk: systemDisk };
