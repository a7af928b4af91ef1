import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { ClientMessage, type ServerMessage } from '../../protocol/app.ts';
import { describeIssue } from '../../protocol/issues.ts';
import { limits } from '../../protocol/limits.ts';
import type { Login } from '../accounts/logins.ts';
import type { Context } from '../context.ts';
import { Refusal } from '../refusal.ts';
import { type Db, fromJson } from '../store/tables.ts';
import { coalesced } from '../timing.ts';
import { type Submission, submit } from './commands.ts';
import { Feed } from './feed.ts';
import { fetchPage } from './pages.ts';

interface Outlet {
  send(message: ServerMessage): void;
  /** Ends the app's socket. */
  fail(error: unknown): void;
}

/** The id to refuse a message under, if it has one. */
export function messageId(input: unknown): number | undefined {
  return v.is(v.object({ id: v.number() }), input) ? input.id : undefined;
}

/** Serves one app the app protocol of one plain v1 machine. The caller has checked that it is the user's own. */
export class Channel {
  readonly #context: Context;
  readonly #login: Login;
  readonly #machineId: string;
  readonly #outlet: Outlet;
  readonly #refresh: () => Promise<void>;
  readonly #stopListening: () => void;
  /** The key of each command that awaits its outcome, by the id that it was sent under. */
  readonly #awaited = new Map<number, string>();
  #feed?: Feed;

  constructor(context: Context, login: Login, machineId: string, outlet: Outlet) {
    this.#context = context;
    this.#login = login;
    this.#machineId = machineId;
    this.#outlet = outlet;
    this.#refresh = coalesced(() => this.#catchUp(), outlet.fail);
    this.#stopListening = context.store.on(`machine:${machineId}`, this.#refresh);
  }

  get awaitsAck(): boolean {
    return this.#awaited.size > 0;
  }

  /** Throws only if the gateway itself fails. A command may then be on record, so the app must not be told "failed". */
  async receive(input: unknown, sentAt: number): Promise<void> {
    try {
      const parsed = v.safeParse(ClientMessage, input, { abortEarly: true });
      if (!parsed.success) throw new Refusal(describeIssue(parsed.issues));
      const message = parsed.output;
      if (message.type === 'subscribe') {
        this.#feed = new Feed(this.#machineId);
        await this.#refresh();
      } else if (message.type === 'fetch') {
        const page = await fetchPage(this.#context.store.db, this.#machineId, message.query);
        this.#outlet.send({ type: 'page', id: message.id, page });
      } else {
        const { id, key = randomUUID(), command } = message;
        await this.#command(id, { login: this.#login, key, command, sentAt });
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#outlet.send({ type: 'error', id: messageId(input), message: error.message });
    }
  }

  close(): void {
    this.#stopListening();
    const outcome = { status: 'unknown', message: 'Access to the machine ended before it answered.' } as const;
    for (const id of this.#awaited.keys()) this.#outlet.send({ type: 'outcome', id, outcome });
    this.#awaited.clear();
  }

  async #command(id: number, submission: Submission): Promise<void> {
    if (this.#awaited.size >= limits.commandsInFlight) throw new Refusal('Too many commands are under way. Try again.');
    const result = await submit(this.#context, this.#machineId, submission);
    if (result === 'recorded') this.#awaited.set(id, submission.key);
    await this.#refresh();
    if (result !== 'recorded') this.#outlet.send({ type: 'outcome', id, outcome: result });
  }

  /** From one reading, so that the app never hears an outcome before the state that it brought about. */
  async #catchUp(): Promise<void> {
    if (!this.#feed && this.#awaited.size === 0) return;
    const messages = await this.#context.store.read(async (db) => [
      await this.#feed?.next(db),
      ...(await this.#outcomes(db)),
    ]);
    for (const message of messages) {
      if (message?.type === 'outcome') this.#awaited.delete(message.id);
      if (message) this.#outlet.send(message);
    }
  }

  async #outcomes(db: Db): Promise<ServerMessage[]> {
    if (this.#awaited.size === 0) return [];
    const commands = db.selectFrom('commands').select(['key', 'outcome']).where('machine_id', '=', this.#machineId);
    const rows = await commands.where('key', 'in', [...this.#awaited.values()]).execute();
    const outcomes = new Map(rows.map(({ key, outcome }) => [key, outcome]));
    return [...this.#awaited].flatMap(([id, key]) => {
      const outcome = outcomes.get(key);
      return outcome ? { type: 'outcome', id, outcome: fromJson(outcome) } : [];
    });
  }
}
