import type { Session } from '../core/session.ts';
import { isMidTurn } from '../protocol/views.ts';
import { isOnMains, lastInputAt, preventSleep } from '../system/power.ts';
import type { LinkContext } from './context.ts';

/** Neither the power source nor the owner's input raises an event that we can hear, so both are looked at until the time is up. */
const LOOK_MS = 2 * 60_000;

/** A sleeping machine cannot be reached. It is kept awake while agents work or wait, and for a time after on mains power. */
export class Awake {
  readonly #link: LinkContext;
  readonly #open = new Set<Session>();
  readonly #busy = new Set<Session>();
  #activeAt = Date.now();
  #release?: () => void;
  #timer?: NodeJS.Timeout;
  #complained = false;
  #look = 0;

  constructor(link: LinkContext) {
    this.#link = link;
    const { board } = link.core;
    for (const signal of [board.published, board.removed]) link.onClose(signal.on((session) => this.#take(session)));
    link.onClose(() => this.#hold(false));
    for (const session of board.sessions.values()) this.#take(session);
  }

  #take(session: Session): void {
    if (session.identity.origin === 'adapter') return;
    const before = [this.#open.size > 0, this.#busy.size > 0].join();
    this.#open.add(session);
    this.#busy.clear();
    for (const each of this.#open) {
      if (!this.#link.core.board.holds(each)) this.#open.delete(each);
      else if (isMidTurn(each.status)) this.#busy.add(each);
    }
    if (before === [this.#open.size > 0, this.#busy.size > 0].join()) return;
    this.#activeAt = Date.now();
    if (this.#busy.size > 0 || this.#open.size === 0) this.#hold(this.#busy.size > 0);
    else void this.#linger();
  }

  async #linger(): Promise<void> {
    const look = ++this.#look;
    const [mains, inputAt = 0] = await Promise.all([isOnMains(), lastInputAt()]);
    if (look !== this.#look) return;
    const left =
      Math.max(this.#activeAt, inputAt) + this.#link.core.settings.config.stay_awake_minutes * 60_000 - Date.now();
    this.#hold(mains && left > 0);
    if (left > 0) this.#timer = setTimeout(() => this.#linger(), Math.min(left, LOOK_MS));
  }

  #hold(wanted: boolean): void {
    this.#look++;
    clearTimeout(this.#timer);
    if (wanted) {
      this.#release ??= preventSleep((why) => {
        if (!this.#complained) this.#link.warn(`cannot keep this machine awake: ${why}.`);
        this.#complained = true;
      });
    } else {
      this.#release?.();
      this.#release = undefined;
    }
  }
}
