import type { Command } from '../protocol/app.ts';
import { messageOf } from '../protocol/text.ts';
import type { Outcome } from '../protocol/views.ts';
import { NoEvidence, Refusal, type Worktree } from './agent.ts';
import type { Core } from './core.ts';
import type { Caller } from './ports.ts';
import { isWithin } from './risk/path-text.ts';

type Start = Extract<Command, { type: 'start' }> & { alias?: string };

/** Starts sessions, each where it will not overwrite another's work unseen. */
export class Starter {
  readonly #core: Core;
  /** Working trees in which a turn is being begun, and so does not show yet. */
  readonly #occupied: string[] = [];
  #closed = false;

  constructor(core: Core) {
    this.#core = core;
    core.board.removed.on(({ identity: { worktree } }) => {
      if (worktree && !this.#closed) void this.#tidy(worktree);
    });
  }

  start(command: Start, caller: Caller): Promise<Outcome> {
    const { ports, started, projects } = this.#core;
    const place = command.cwd ?? projects.get(command.projectId ?? '')?.root;
    if (place === undefined) throw new Refusal('Name a folder or a registered project to start in.');
    const folder = ports.paths.folder(place);
    const { root } = ports.paths.workspaceOf(folder);
    const writes = command.mode !== 'read_only';
    if (command.worktree || (caller.remote && writes && this.isBusy(root))) {
      return started.launch(() => this.#startApart(command, folder));
    }
    return this.occupy(writes ? root : undefined, () => started.launch(() => this.#startIn(command, folder)));
  }

  /** Whether a session that can write is mid-turn in this working tree, or in one around or inside it. */
  isBusy(root: string): boolean {
    const working = [...this.#core.board.sessions.values()]
      .filter(({ turnIsRunning, identity }) => turnIsRunning && identity.startMode !== 'read_only')
      .flatMap(({ workspace }) => workspace?.root ?? []);
    return [...working, ...this.#occupied].some((other) => isWithin(other, root) || isWithin(root, other));
  }

  /** Counts a working tree as busy from now until `begin` has finished. */
  async occupy<T>(root: string | undefined, begin: () => Promise<T>): Promise<T> {
    if (root === undefined) return begin();
    this.#occupied.push(root);
    try {
      return await begin();
    } finally {
      this.#occupied.splice(this.#occupied.indexOf(root), 1);
    }
  }

  close(): void {
    this.#closed = true;
  }

  async #startIn({ agent, mode, text, images, alias }: Start, cwd: string, worktree?: Worktree): Promise<Outcome> {
    const runner = await this.#core.hosts.runner(agent);
    const sessionId = await runner.start({ cwd, mode, message: { text, images }, marks: { alias, worktree } });
    return { status: 'done', message: 'Started.', sessionId };
  }

  async #startApart(command: Start, folder: string): Promise<Outcome> {
    const { ports, board } = this.#core;
    const { worktree, cwd } = await (await ports.worktrees()).add(folder).catch((error) => {
      const why = command.worktree ? '' : 'Another session is at work in this folder. ';
      throw new Refusal(`${why}A git worktree could not be made: ${messageOf(error)}`);
    });
    try {
      const outcome = await this.#startIn(command, cwd, worktree);
      const { path, branch } = worktree;
      const message = `Started in a git worktree of its own, from the last commit, on the branch ${branch}: ${path}`;
      const session = board.sessions.get(outcome.sessionId ?? '');
      session?.addActivity({ kind: 'notice', text: message, at: ports.clock.now() });
      if (session) board.touch(session);
      return { ...outcome, message, worktree: { path, branch } };
    } catch (error) {
      if (!(error instanceof NoEvidence)) await this.#tidy(worktree);
      throw error;
    }
  }

  async #tidy(worktree: Worktree): Promise<void> {
    const { ports, board } = this.#core;
    if ([...board.sessions.values()].some(({ workspace }) => workspace?.root === worktree.path)) return;
    try {
      await (await ports.worktrees()).removeIfUntouched(worktree);
    } catch (error) {
      ports.warn(`Left the worktree ${worktree.path} in place: ${messageOf(error)}`);
    }
  }
}
