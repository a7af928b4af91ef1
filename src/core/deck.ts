import type { LedFrame, LedKey } from '../protocol/bus.ts';
import { busState } from '../protocol/views.ts';
import type { Board } from './board.ts';
import { familyOf } from './families.ts';
import { Keys } from './keys.ts';
import type { Clock } from './ports.ts';
import { Ranking } from './ranking.ts';
import type { Session } from './session.ts';
import type { Settings } from './settings.ts';
import { Signal } from './signal.ts';

function hexColor(text: string): string | null {
  const digits = /^#?([0-9a-f]{6})$/i.exec(text.trim())?.[1];
  return digits ? `#${digits.toUpperCase()}` : null;
}

/** The focus policy, and the frame that the six keys show. */
export class Deck {
  readonly focusChanged = new Signal<string | null>();
  /** At most once for each burst of updates, and only if the frame differs. */
  readonly frameChanged = new Signal<LedFrame>();
  focusedId: string | null = null;

  readonly #board: Board;
  readonly #settings: Settings;
  readonly #clock: Clock;
  readonly #keys: Keys;
  /** In the order that they began to wait. */
  readonly #waiting = new Set<string>();
  /** Chosen by a key press, until a new request arrives. */
  #selectedId?: string;
  /** Who would take the focus next. Kept only while sessions leave, which thousands may do at once. */
  #heirs?: { frontmostApp?: string; ranking: Ranking<Session> };
  #frame: LedFrame;
  #cancelRepaint?: () => void;

  constructor(board: Board, settings: Settings, clock: Clock) {
    this.#board = board;
    this.#settings = settings;
    this.#clock = clock;
    this.#keys = new Keys(board.sessions);
    this.#frame = this.#paint();
  }

  /** Call when a session has been published or removed. */
  update(session: Session): void {
    const gone = !this.#board.holds(session);
    if (gone) this.#heirs?.ranking.update(session);
    else this.#heirs = undefined;
    if (gone || session.status !== 'waiting') {
      this.#waiting.delete(session.id);
    } else if (!this.#waiting.has(session.id)) {
      this.#waiting.add(session.id);
      this.#selectedId = undefined;
    }
    this.#keys.update(session);
    this.resolve();
  }

  releaseSelection(): void {
    this.#selectedId = undefined;
    this.resolve();
  }

  /** Presses an Agent Key. Returns its session, or undefined if it has none. */
  press(index: number): Session | undefined {
    const session = this.#board.sessions.get(this.frame().keys[index]?.session_id ?? '');
    if (session) {
      this.#selectedId = session.id;
      this.resolve();
    }
    return session;
  }

  resolve(): void {
    const id = this.#choose()?.id ?? null;
    if (id !== this.focusedId) {
      this.focusedId = id;
      this.focusChanged.emit(id);
    }
    this.#cancelRepaint ??= this.#clock.after(0, () => this.frame());
  }

  /** The current frame. Announces it first if it has changed. */
  frame(): LedFrame {
    if (this.#cancelRepaint) {
      this.#cancelRepaint();
      this.#cancelRepaint = undefined;
      const before = this.#frame;
      this.#frame = this.#paint();
      if (!sameFrame(before, this.#frame)) this.frameChanged.emit(this.#frame);
    }
    return this.#frame;
  }

  #choose(): Session | undefined {
    const { sessions } = this.#board;
    const { config } = this.#settings;
    const chosen = sessions.get(config.pinned_focus ?? '') ?? sessions.get(this.#selectedId ?? '');
    if (chosen) return chosen;
    this.#selectedId = undefined;

    const focused = sessions.get(this.focusedId ?? '');
    if (config.approvals_interrupt && this.#waiting.size > 0 && focused?.status !== 'waiting') {
      return sessions.get(this.#waiting.values().next().value ?? '');
    }
    return focused ?? this.#heir();
  }

  /** The frontmost app's newest session, else the newest of all. */
  #heir(): Session | undefined {
    const { frontmostApp } = this.#settings;
    if (!this.#heirs || this.#heirs.frontmostApp !== frontmostApp) {
      const family = frontmostApp === undefined ? undefined : familyOf(frontmostApp);
      const ranking = new Ranking(this.#board.sessions, ({ app, updatedAt }) => ({
        group: '',
        rank: [family !== undefined && familyOf(app) === family ? 0 : 1, -updatedAt],
      }));
      this.#heirs = { frontmostApp, ranking };
    }
    return this.#heirs.ranking.best(1)[0];
  }

  #paint(): LedFrame {
    const { sessions } = this.#board;
    const { config, frontmostApp } = this.#settings;
    const ids = this.#keys.assign(config, sessions.get(this.focusedId ?? '')?.app ?? frontmostApp);
    const keys = ids.map((id): LedKey => {
      const session = sessions.get(id ?? '');
      if (!session) return { session_id: id, state: null, color: null, focused: false };
      const state = busState(session.status);
      return { session_id: id, state, color: hexColor(config.state_colors[state]), focused: id === this.focusedId };
    });
    return { keys, brightness: config.brightness, paused: config.pause_leds };
  }
}

function sameFrame(a: LedFrame, b: LedFrame): boolean {
  return (
    a.brightness === b.brightness &&
    a.paused === b.paused &&
    a.keys.every(({ session_id, state, color, focused }, index) => {
      const key = b.keys[index];
      return key?.session_id === session_id && key.state === state && key.color === color && key.focused === focused;
    })
  );
}
