import type { Mirror } from '../protocol/app-client.ts';
import type { RequestView, SessionView } from '../protocol/views.ts';

const SHORT_ID_CHARS = 8;
/** The start of a version 7 UUID, as Codex's ids are. It is the time, so less would fit a session that starts a moment later. */
const UUID_TIME = /^[^:]*:[0-9a-f]{8}-[0-9a-f]{4}(?=-7)/;

function only<T>(matches: T[], what: string, typed: string): T {
  const [match] = matches;
  if (matches.length > 1) throw new Error(`"${typed}" is the start of ${matches.length} ${what} ids. Type more of it.`);
  if (!match) throw new Error(`There is no ${what} "${typed}". It may have just ended; see flybridge status.`);
  return match;
}

export function findSession({ sessions }: Mirror, typed: string): SessionView {
  const begins = (id: string): boolean => id.startsWith(typed) || id.startsWith(typed, id.indexOf(':') + 1);
  return (
    sessions.get(typed) ??
    only(
      [...sessions.values()].filter(({ id }) => typed && begins(id)),
      'session',
      typed,
    )
  );
}

/** Without an id, the one request that waits. */
export function findRequest({ requests }: Mirror, typed: string | undefined): RequestView {
  const all = [...requests.values()];
  if (typed !== undefined) {
    const digits = typed.replace(/^apr_/, '');
    return only(
      all.filter(({ id }) => digits && id.startsWith(`apr_${digits}`)),
      'waiting request',
      typed,
    );
  }
  const [request] = all;
  if (!request) throw new Error('No request is waiting.');
  if (all.length > 1) throw new Error(`${all.length} requests are waiting. Name one by its id; see flybridge status.`);
  return request;
}

export function shortRequestId(id: string): string {
  return id.slice(0, 'apr_'.length + SHORT_ID_CHARS);
}

/** The shortest form of each id that is still unique. */
export function shortSessionIds(ids: string[]): Map<string, string> {
  const shared = (a: string, b = ''): number => {
    let length = 0;
    while (length < a.length && a[length] === b[length]) length++;
    return length;
  };
  return new Map(
    ids.toSorted().map((id, at, sorted) => {
      const unique = Math.max(shared(id, sorted[at - 1]), shared(id, sorted[at + 1])) + 1;
      return [
        id,
        id.slice(0, Math.max(unique, UUID_TIME.exec(id)?.[0].length ?? id.indexOf(':') + 1 + SHORT_ID_CHARS)),
      ];
    }),
  );
}
