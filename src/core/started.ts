import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import { isMidTurn } from '../protocol/views.ts';
import { Refusal } from './agent.ts';
import type { Board } from './board.ts';
import type { Hosts } from './hosts.ts';
import type { Ports, SavedSession } from './ports.ts';
import type { Session } from './session.ts';
import { Signal } from './signal.ts';

/** The sessions that we started: kept over a restart, and limited in number. */
export class StartedSessions {
  /** A launch has given up its place, whether or not a turn came of it. */
  readonly launchEnded = new Signal();
  readonly #board: Board;
  readonly #hosts: Hosts;
  readonly #ports: Ports;
  /** Least recently saved first, each with what was true of it then. */
  readonly #saved = new Map<string, { session: Session; fingerprint: string }>();
  readonly #launching = new Set<unknown>();
  #restoring = false;
  #closed = false;

  constructor(board: Board, hosts: Hosts, ports: Ports) {
    this.#board = board;
    this.#hosts = hosts;
    this.#ports = ports;
    board.changed.on((session) => {
      if (session.identity.origin === 'started') this.#guarded(() => this.#save(session));
    });
    // A session that is resumed in a terminal is that terminal's from then on.
    board.added.on(({ id }) => this.#guarded(() => this.#delete(id)));
    board.removed.on(({ id }) => this.#guarded(() => this.#delete(id)));
  }

  async restore(): Promise<void> {
    for (const saved of this.#ports.store.savedSessions()) {
      try {
        await this.#restore(saved);
      } catch (error) {
        this.#ports.warn(`Could not bring back ${saved.identity.id}: ${messageOf(error)}`);
      }
    }
  }

  hasRoom(): boolean {
    const running = [...this.#saved.values()].map(({ session }) => session).filter((each) => each.turnIsRunning);
    return new Set([...running, ...this.#launching]).size < limits.runningSessions;
  }

  /** Begins a turn if there is room for one. The place is taken at once, so that simultaneous starts cannot share it. */
  async launch<T>(begin: () => Promise<T>, session?: Session): Promise<T> {
    if (!this.hasRoom()) {
      throw new Refusal(`${limits.runningSessions} sessions started by Flybridge are running. Stop one, or wait.`);
    }
    const place = session ?? {};
    this.#launching.add(place);
    try {
      return await begin();
    } finally {
      this.#launching.delete(place);
      this.launchEnded.emit();
    }
  }

  /** Sessions that end because the daemon does are kept for its next run. */
  close(): void {
    this.#closed = true;
  }

  async #restore({ identity, facts, status, statusSince, activity }: SavedSession): Promise<void> {
    const runner = await this.#hosts.runner(identity.agent);
    const handle = this.#board.open(identity, {});
    // Its process ended with ours, so whatever it was doing, it is not doing it now.
    const interrupted = isMidTurn(status);
    this.#restoring = true;
    try {
      handle.report({ type: 'state', status: interrupted ? 'stopped' : status, at: statusSince, facts });
      for (const entry of activity) handle.report({ type: 'activity', ...entry });
    } finally {
      this.#restoring = false;
    }
    if (interrupted) handle.report({ type: 'activity', kind: 'notice', text: 'Interrupted when Flybridge stopped' });
    const { id, startMode: mode = 'normal' } = identity;
    handle.setControls(runner.adopt({ id, mode, cwd: facts.cwd ?? '', effort: facts.effort }, handle));
  }

  #save(session: Session): void {
    const { identity, facts, status, statusSince, activity, turnIsRunning } = session;
    // Mid-turn there is little worth a write: a restart ends the turn anyway.
    const progress = turnIsRunning ? activity.findLast(({ kind }) => kind === 'user')?.number : session.activityCount;
    const fingerprint = JSON.stringify([turnIsRunning || status, progress, identity, facts.title, facts.effort]);
    if (this.#saved.get(session.id)?.fingerprint === fingerprint) return;
    this.#saved.delete(session.id);
    this.#saved.set(session.id, { session, fingerprint });
    if (this.#restoring) return;
    this.#ports.store.saveSession({ identity, facts, status, statusSince, activity });
    if (this.#saved.size > limits.keptSessions) {
      const oldest = [...this.#saved.values()].find((other) => !other.session.turnIsRunning);
      if (oldest) this.#board.remove(oldest.session);
    }
  }

  #delete(id: string): void {
    if (!this.#closed && this.#saved.delete(id)) this.#ports.store.deleteSession(id);
  }

  /** A full disk must not keep an agent's state from reaching the surfaces. */
  #guarded(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#ports.warn(`Could not save a session: ${messageOf(error)}`);
    }
  }
}
