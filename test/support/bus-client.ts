import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

/** A bus v0 client that shares no code with the daemon. */
export class BusClient {
  received = [];
  #read = 0;
  #wake = () => {};

  static async connect(path, hello) {
    const socket = connect(path);
    await once(socket, 'connect');
    const client = new BusClient(socket);
    if (hello) client.send({ type: 'hello', protocol_version: 0, ...hello });
    return client;
  }

  static async ui(path) {
    const client = await BusClient.connect(path, { adapter: 'test-ui', role: 'ui' });
    await client.snapshot();
    return client;
  }

  /** A UI that speaks the app protocol, as the command line does. */
  static app(path) {
    return BusClient.connect(path, { adapter: 'test-app', role: 'ui', app: { user: 'tester' } });
  }

  static adapter(path, adapter, capabilities = {}) {
    return BusClient.connect(path, { adapter, capabilities });
  }

  constructor(socket) {
    this.socket = socket.on('error', () => {});
    this.closed = new Promise((resolve) => socket.on('close', resolve));
    createInterface({ input: socket })
      .on('error', () => {})
      .on('line', (line) => {
        this.received.push(JSON.parse(line));
        this.#wake();
      });
  }

  get events() {
    return this.received.filter(({ type }) => type === 'event').map(({ event }) => event);
  }

  send(message) {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }

  status(id, state, fields = {}) {
    this.send({ type: 'status', session: { id, app: 'Test', state, updated_at_ms: Date.now(), ...fields } });
  }

  /** The next message that matches, skipping the others. */
  async next(matches = (message) => message.type !== 'event') {
    for (;;) {
      while (this.#read < this.received.length) {
        const message = this.received[this.#read++];
        if (matches(message)) return message;
      }
      await new Promise((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  ask(message) {
    this.send(message);
    return this.next();
  }

  /** Resolves once the daemon has handled all that was sent, by way of a request that it refuses in any role. */
  async handled() {
    this.send({ type: 'pair_adapter', adapter_id: 'barrier', pairing_url: '' });
    await this.next((message) => message.adapter_id === 'barrier');
  }

  /** Everything that has arrived since the last message that was read. */
  async news() {
    const from = this.#read;
    await this.handled();
    return this.received.slice(from, this.#read - 1);
  }

  async event(kind) {
    return (await this.next((message) => message.event?.kind === kind)).event;
  }

  async snapshot() {
    return (await this.ask({ type: 'subscribe' })).snapshot;
  }
}
