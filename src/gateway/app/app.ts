import * as v from 'valibot';
import { CLOSE_SIGNED_OUT } from '../../protocol/desk.ts';
import { type AccountFrame, AppFrame, type Ask } from '../../protocol/gateway.ts';
import { describeIssue } from '../../protocol/issues.ts';
import { parseJson } from '../../protocol/json.ts';
import { readAccount } from '../accounts/account.ts';
import type { Login } from '../accounts/logins.ts';
import type { Context } from '../context.ts';
import { CLOSE, type Party, type Peer } from '../peer.ts';
import { coalesced } from '../timing.ts';
import { Channel, messageId } from '../v1/channel.ts';
import { answerAsk } from './asks.ts';

/** One signed-in app: its account, and a channel for each machine that it talks to. */
export class App implements Party {
  readonly #context: Context;
  readonly #peer: Peer<AccountFrame>;
  readonly #login: Login;
  readonly #channels = new Map<string, Channel>();
  readonly #refresh: () => Promise<void>;
  readonly #stopListening: () => void;
  #machineIds = new Set<string>();
  #sentAccount = '';

  constructor(context: Context, peer: Peer<AccountFrame>, login: Login, token: string) {
    this.#context = context;
    this.#peer = peer;
    this.#login = login;
    this.#refresh = coalesced(() => this.#sendAccount(), peer.fail);
    this.#stopListening = context.store.on(`account:${login.userId}`, this.#refresh);
    peer.send({ type: 'signed_in', token, now: Date.now() });
    void this.#refresh();
  }

  get awaitsAck(): boolean {
    return [...this.#channels.values()].some((channel) => channel.awaitsAck);
  }

  async handle(frames: string[]): Promise<void> {
    for (const text of frames) {
      if (!this.#peer.isOpen) return;
      if (!this.#context.rates.app.allows(this.#login.id)) {
        this.#context.metrics.refusals.inc({ reason: 'rate' });
        return this.#peer.close(CLOSE.tryLater, 'Too many messages.');
      }
      const input = parseJson(text);
      const parsed = v.safeParse(AppFrame, input, { abortEarly: true });
      if (parsed.success) await this.#serve(parsed.output);
      else this.#peer.send({ type: 'refused', id: messageId(input), message: describeIssue(parsed.issues) });
    }
  }

  end(): void {
    this.#stopListening();
    for (const channel of this.#channels.values()) channel.close();
  }

  async #serve(frame: v.InferOutput<typeof AppFrame>): Promise<void> {
    if (frame.type === 'ping') return this.#peer.send({ type: 'pong', now: Date.now() });
    if (frame.type === 'ask') {
      const answered = this.#answer(frame.id, frame.ask);
      // A test waits on somebody else's server, and must not hold up an approval behind it.
      return frame.ask.type === 'test_target' ? undefined : answered;
    }
    const { machineId, message, sentAt } = frame;
    if (!this.#machineIds.has(machineId)) await this.#refresh();
    if (this.#machineIds.has(machineId)) return this.#channel(machineId).receive(message, sentAt);
    const error = { type: 'error', id: messageId(message), message: 'You have no such machine.' } as const;
    this.#peer.send({ type: 'machine', machineId, message: error });
  }

  async #answer(id: number, ask: Ask): Promise<void> {
    const reply = await answerAsk(this.#context, this.#login, ask).then(
      (result): AccountFrame => ({ type: 'result', id, result }),
      (error): AccountFrame => ({ type: 'refused', id, message: this.#context.log.explain('ask_failed', error) }),
    );
    await this.#refresh();
    this.#peer.send(reply);
  }

  #channel(machineId: string): Channel {
    const channel =
      this.#channels.get(machineId) ??
      new Channel(this.#context, this.#login, machineId, {
        send: (message) => this.#peer.send({ type: 'machine', machineId, message }),
        fail: this.#peer.fail,
      });
    this.#channels.set(machineId, channel);
    return channel;
  }

  async #sendAccount(): Promise<void> {
    const { store, courier } = this.#context;
    const account = await store.read((db) => readAccount(db, this.#login, courier.publicKey));
    this.#machineIds = new Set(account?.machines.map(({ id }) => id));
    for (const [machineId, channel] of this.#channels) {
      if (this.#machineIds.has(machineId)) continue;
      channel.close();
      this.#channels.delete(machineId);
    }
    if (!account) return this.#peer.close(CLOSE_SIGNED_OUT, 'This browser has been signed out.');
    const json = JSON.stringify(account);
    if (json !== this.#sentAccount) this.#peer.send({ type: 'account', account });
    this.#sentAccount = json;
  }
}
