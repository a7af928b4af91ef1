import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import type { Worktree } from '../core/agent.ts';
import { limits } from '../protocol/limits.ts';
import { oneLine } from '../protocol/text.ts';

function git(folder: string, ...args: string[]): Promise<string> {
  return new Promise((done, fail) => {
    execFile('git', ['-C', folder, ...args], { timeout: limits.agentStartMs }, (error, stdout, stderr) =>
      error ? fail(new Error(oneLine(stderr || error.message, limits.labelChars))) : done(stdout.replace(/\n$/, '')),
    );
  });
}

let lastTurn: Promise<unknown> = Promise.resolve();

/** Git fails if it reads its list of worktrees while another git is changing that. */
function inTurn<T>(change: () => Promise<T>): Promise<T> {
  const turn = lastTurn.then(change);
  lastTurn = turn.catch(() => {});
  return turn;
}

export async function add(folder: string): Promise<{ worktree: Worktree; cwd: string }> {
  const root = await git(folder, 'rev-parse', '--show-toplevel');
  const base = await git(folder, 'rev-parse', '--verify', 'HEAD').catch(() => {
    throw new Error('the repository has no commit yet.');
  });
  // Not under ~/.microbridge, where every write by an agent would count as aimed at Flybridge.
  const parent = join(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'flybridge', 'worktrees');
  mkdirSync(parent, { recursive: true });
  const suffix = randomBytes(3).toString('hex');
  const worktree = {
    path: join(realpathSync(parent), `${basename(root)}-${suffix}`),
    branch: `flybridge/${suffix}`,
    source: folder,
    base,
  };
  await inTurn(() => git(root, 'worktree', 'add', '--quiet', '-b', worktree.branch, worktree.path, base));
  const cwd = resolve(worktree.path, await git(folder, 'rev-parse', '--show-prefix'));
  // Git keeps no folder that has no tracked file.
  mkdirSync(cwd, { recursive: true });
  return { worktree, cwd };
}

export async function removeIfUntouched({ path, branch, base }: Worktree): Promise<void> {
  // Git itself would delete ignored files without a word, and one of those could be the work.
  const changes = await git(path, 'status', '--porcelain', '--ignored', '--untracked-files=normal');
  const commits = await git(path, 'rev-parse', 'HEAD', `refs/heads/${branch}`);
  if (changes !== '' || commits !== `${base}\n${base}`) return;
  const repository = resolve(path, await git(path, 'rev-parse', '--git-common-dir'));
  await inTurn(() => git(repository, 'worktree', 'remove', path));
  await git(repository, 'update-ref', '-d', `refs/heads/${branch}`, base);
}
