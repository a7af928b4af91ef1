import { AppClient } from '../../../src/protocol/app-client.ts';
import { until } from '../../support/until.ts';
import { PlainBridge } from './plain-bridge.ts';
import { Wire } from './wire.ts';

/** The app's side of the gateway's socket. */
export class Phone {
  #clients = new Map();
  #nextId = 1;
  /** How long its messages seem to have been on their way. */
  delayMs = 0;

  /** If it is refused, `token` is undefined and `wire.closed` has the code. */
  static async signIn(url, secrets, socketOptions) {
    const phone = new Phone();
    const wire = await Wire.open(`${url.replace('http', 'ws')}/app`, socketOptions);
    Object.assign(phone, { url, wire });
    wire.onFrame = ({ type, account, machineId, message }) => {
      if (type === 'account') phone.account = account;
      if (type === 'machine') phone.#clients.get(machineId)?.receive(message);
    };
    void wire.closed.then(() => {
      for (const client of phone.#clients.values()) client.close();
    });
    wire.send({ type: 'sign_in', name: 'Test phone', ...secrets });
    phone.token = (await wire.take(({ type }) => type === 'signed_in'))?.token;
    await wire.take(({ type }) => type === 'account');
    return phone;
  }

  /** The same login after a reload. */
  reopen(url = this.url) {
    return Phone.signIn(url, { token: this.token });
  }

  async ask(type, fields = {}) {
    const id = this.#nextId++;
    this.wire.send({ type: 'ask', id, ask: { type, ...fields } });
    const reply = await this.wire.take((frame) => frame.id === id);
    if (reply?.type !== 'result') throw new Error(reply?.message ?? 'The socket closed.');
    return reply.result;
  }

  async invite(name = 'guest') {
    return Phone.signIn(this.url, { code: (await this.ask('invite', { name })).code });
  }

  /** A new machine of this user's, not yet connected. */
  async pair(fields) {
    const bridge = new PlainBridge(this.url);
    await this.ask('approve_pairing', { code: await bridge.beginPairing(fields) });
    await bridge.pairingStatus();
    return bridge;
  }

  client(machineId) {
    const send = (message) =>
      this.wire.send({ type: 'machine', machineId, sentAt: Date.now() - this.delayMs, message });
    if (!this.#clients.has(machineId)) this.#clients.set(machineId, new AppClient(send));
    return this.#clients.get(machineId);
  }

  /** A machine's client, with its state as last heard in `view`, `sessions`, `requests` and `commands`. */
  async watch(machineId) {
    const client = this.client(machineId);
    client.subscribe(({ machine, sessions, requests, commands }) =>
      Object.assign(client, {
        view: machine,
        sessions: [...sessions.values()],
        requests: [...requests.values()],
        commands: [...commands.values()],
      }),
    );
    await until(() => client.view);
    return client;
  }
}

export const allow = ({ id }) => ({ type: 'answer', requestId: id, answer: { decision: 'allow' } });
export const send = ({ sessionId }, text = 'go on', fields = {}) => ({ type: 'send', sessionId, text, ...fields });

/** The owner of a gateway that the command line has just started. */
export const ownerOf = ({ ownerLink }, url) => Phone.signIn(url, { code: ownerLink.split('=')[1] });
