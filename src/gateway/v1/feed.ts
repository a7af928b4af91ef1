import type { Changes, ServerMessage } from '../../protocol/app.ts';
import { limits } from '../../protocol/limits.ts';
import type { RequestView, SentCommand } from '../../protocol/views.ts';
import { type Db, fromJson } from '../store/tables.ts';
import { localPrompt } from './local-prompt.ts';
import { readApprovals, readFacts } from './reading.ts';
import { requestView } from './request-view.ts';
import type { Facts } from './state.ts';
import { machineView, sentCommand, sessionView } from './views.ts';

interface Held {
  version: number;
  /** All that every view depends on. When it changes, the app gets a new snapshot. */
  basis: string;
  facts: Facts;
  /** By session id. */
  localPrompts: Map<string, RequestView>;
  /** Each request's view, as JSON. */
  requests: Map<string, string>;
}

/** What one subscriber has been told of one machine. It reads by version, so a signal that was lost costs nothing. */
export class Feed {
  readonly #machineId: string;
  #number = 0;
  #held?: Held;

  constructor(machineId: string) {
    this.#machineId = machineId;
  }

  /** The message that brings the subscriber up to date, if one is needed. */
  async next(db: Db): Promise<ServerMessage | undefined> {
    const machineId = this.#machineId;
    const machine = await db
      .selectFrom('machines')
      .leftJoin('facts', 'machine_id', 'id')
      .select(['label', 'socket_id', 'machines.version', 'facts.version as factsVersion'])
      .where('id', '=', machineId)
      .executeTakeFirst();
    if (!machine) return undefined;
    const isOnline = machine.socket_id !== null;
    const basis = `${isOnline} ${machine.factsVersion} ${machine.label}`;
    const held = this.#held?.basis === basis ? this.#held : undefined;
    if (held?.version === machine.version) return undefined;

    const since = held?.version ?? -1;
    const facts = held?.facts ?? (await readFacts(db, machineId));
    const approvals = (await readApprovals(db, machineId)).map((approval) => requestView(approval, isOnline));
    const waiting = new Set(approvals.map(({ sessionId }) => sessionId));
    const changed = db.selectFrom('sessions').where('machine_id', '=', machineId).where('version', '>', since);
    const rows = await changed.select(['id', 'body']).execute();
    const changedSessions = rows.flatMap(({ body }) => (body ? fromJson(body) : []));
    const sessions = changedSessions.map((each) => sessionView(each, facts, isOnline, waiting.has(each.sessionId)));
    const localPrompts = new Map(held?.localPrompts);
    for (const { id } of rows) localPrompts.delete(id);
    for (const session of changedSessions) {
      const prompt = !waiting.has(session.sessionId) && localPrompt(session, isOnline);
      if (prompt) localPrompts.set(session.sessionId, prompt);
    }
    const requests = [...approvals, ...localPrompts.values()].sort((a, b) => a.createdAt - b.createdAt);
    const commands = await this.#commands(db, held?.version);
    const told = new Map(requests.map((request) => [request.id, JSON.stringify(request)]));
    this.#held = { version: machine.version, basis, facts, localPrompts, requests: told };

    if (!held) {
      const snapshot = { machine: machineView(fromJson(machine.label), facts, isOnline), sessions, requests, commands };
      return { type: 'snapshot', number: this.#number, snapshot };
    }
    const isNew = ({ id }: RequestView): boolean => held.requests.get(id) !== told.get(id);
    const changes = {
      sessions,
      requests: requests.filter(isNew),
      removedSessions: rows.filter(({ body }) => !body).map(({ id }) => id),
      removedRequests: [...held.requests.keys()].filter((id) => !told.has(id)),
      commands,
    } satisfies Changes;
    if (Object.values(changes).every((list) => list.length === 0)) return undefined;
    return { type: 'changes', number: ++this.#number, changes };
  }

  async #commands(db: Db, since: number | undefined): Promise<SentCommand[]> {
    const all = db
      .selectFrom('commands')
      .select(['key', 'number', 'created_at', 'shown', 'outcome'])
      .where('machine_id', '=', this.#machineId);
    const chosen =
      since === undefined
        ? all.orderBy('number', 'desc').limit(limits.listedCommands)
        : all.where('version', '>', since);
    return (await chosen.execute()).sort((a, b) => a.number - b.number).map(sentCommand);
  }
}
