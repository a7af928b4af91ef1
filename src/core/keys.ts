import { type Config, KEY_COUNT } from '../protocol/config.ts';
import type { Status } from '../protocol/views.ts';
import { familyOf } from './families.ts';
import { Ranking, type Standing } from './ranking.ts';
import type { Session } from './session.ts';

export type KeyIds = (string | null)[];

const URGENCY: Record<Status, number> = { waiting: 0, working: 1, thinking: 1, error: 2, done: 3, idle: 4, stopped: 4 };

function fill(idAt: (index: number) => string | undefined): KeyIds {
  return Array.from({ length: KEY_COUNT }, (_, index) => idAt(index) || null);
}

/** Which session is on which of the six Agent Keys. */
export class Keys {
  readonly #sessions: ReadonlyMap<string, Session>;
  #ranked?: { config: Config; byFamily: boolean; ranking: Ranking<Session> };
  #ids = fill(() => undefined);

  constructor(sessions: ReadonlyMap<string, Session>) {
    this.#sessions = sessions;
  }

  /** Call when a session has been published or removed. */
  update(session: Session): void {
    this.#ranked?.ranking.update(session);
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
    const byFamily = family !== undefined;
    if (this.#ranked?.config !== config || this.#ranked.byFamily !== byFamily) {
      const standingOf = config.key_source === 'priority' ? byPriority(config.app_priority) : byRecency(byFamily);
      this.#ranked = { config, byFamily, ranking: new Ranking(this.#sessions, standingOf) };
    }
    return this.#ranked.ranking.best(KEY_COUNT, family);
  }
}

function byPriority(apps: string[]): (session: Session) => Standing {
  return (session) => {
    const place = apps.indexOf(session.app);
    return { group: '', rank: [URGENCY[session.status], place < 0 ? apps.length : place, -session.updatedAt] };
  };
}

function byRecency(byFamily: boolean): (session: Session) => Standing {
  return (session) => ({ group: byFamily ? familyOf(session.app) : '', rank: [-session.updatedAt] });
}
