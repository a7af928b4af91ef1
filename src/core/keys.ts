import { type Config, KEY_COUNT } from '../protocol/config.ts';
import type { Status } from '../protocol/views.ts';
import { familyOf } from './families.ts';
import { Leaders, type Rank } from './leaders.ts';
import type { Session } from './session.ts';

export type KeyIds = (string | null)[];

const URGENCY: Record<Status, number> = { waiting: 0, working: 1, thinking: 1, error: 2, done: 3, idle: 4, stopped: 4 };

function fill(idAt: (index: number) => string | undefined): KeyIds {
  return Array.from({ length: KEY_COUNT }, (_, index) => idAt(index) || null);
}

/** Which session is on which of the six Agent Keys. */
export class Keys {
  readonly #sessions: ReadonlyMap<string, Session>;
  #ranking?: { config: Config; family: string | undefined; leaders: Leaders<Session> };
  #ids = fill(() => undefined);

  constructor(sessions: ReadonlyMap<string, Session>) {
    this.#sessions = sessions;
  }

  /** Call when a session has been published or removed. */
  update(session: Session): void {
    this.#ranking?.leaders.update(session);
  }

  /** `app` is the one that owns the deck: the focused session's, else the frontmost. */
  assign(config: Config, app: string | undefined): KeyIds {
    this.#ids = this.#choose(config, app);
    return this.#ids;
  }

  #choose(config: Config, app: string | undefined): KeyIds {
    switch (config.key_source) {
      case 'pinned':
        return fill((index) => this.#sessions.get(config.pinned_session_ids[index] ?? '')?.id);
      case 'custom':
        return fill((index) => config.custom_key_ids[index]);
      case 'priority': {
        const leaders = this.#leaders(config, undefined);
        return fill((index) => leaders[index]?.id);
      }
      case 'most_recent':
        return this.#keepPlaces(this.#leaders(config, undefined));
      case 'focused_app':
        return this.#keepPlaces(this.#leaders(config, app === undefined ? undefined : familyOf(app)));
    }
  }

  /** A session keeps its key for as long as it is among the six, so that fingers can learn where it is. */
  #keepPlaces(leaders: Session[]): KeyIds {
    const ids = leaders.map(({ id }) => id);
    const newcomers = ids.filter((id) => !this.#ids.includes(id));
    return this.#ids.map((id) => (id !== null && ids.includes(id) ? id : (newcomers.shift() ?? null)));
  }

  #leaders(config: Config, family: string | undefined): Session[] {
    if (this.#ranking?.config !== config || this.#ranking.family !== family) {
      const rankOf = config.key_source === 'priority' ? byPriority(config.app_priority) : byRecency(family);
      this.#ranking = { config, family, leaders: new Leaders(KEY_COUNT, this.#sessions, rankOf) };
    }
    return this.#ranking.leaders.items;
  }
}

function byPriority(apps: string[]): (session: Session) => Rank {
  return (session) => {
    const place = apps.indexOf(session.app);
    return [URGENCY[session.status], place < 0 ? apps.length : place, -session.updatedAt];
  };
}

function byRecency(family: string | undefined): (session: Session) => Rank | undefined {
  return (session) => (family === undefined || familyOf(session.app) === family ? [-session.updatedAt] : undefined);
}
