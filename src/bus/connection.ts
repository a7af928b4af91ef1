import type { Socket } from 'node:net';
import * as v from 'valibot';
import type { AppConnection, AppServer } from '../core/app-server.ts';
import type { Core } from '../core/core.ts';
import { BUS_VERSION, type BusReply, type Hello, parseBusMessage } from '../protocol/bus.ts';
import { describeIssue } from '../protocol/issues.ts';
import { parseJson } from '../protocol/json.ts';
import { limits } from '../protocol/limits.ts';
import { messageOf } from '../protocol/text.ts';
import { readLines } from '../system/lines.ts';
import type { Adapters, Role } from './adapters.ts';
import type { Events } from './events.ts';
import { isOperation, type Management, refusal } from './management.ts';
import { Peer } from './peer.ts';

export interface Bus {
  core: Core;
  app: AppServer;
  events: Events;
  adapters: Adapters;
  management: Management;
}

/** One client, from its first line to its last. Its lines are handled strictly in order. */
export class Connection {
  limit: number = limits.busLineChars;
  readonly #bus: Bus;
  readonly #peer: Peer;
  #greeted = false;
  #role?: Role;
  #app?: AppConnection;
  /** Set for a UI of our protocol version, the only kind of client that may change anything. */
  #mayManage = false;
  /** Lines that arrived while an operation was under way. Reading pauses, so these are at most one chunk. */
  #backlog?: string[];
  #ended = false;

  constructor(bus: Bus, socket: Socket) {
    this.#bus = bus;
    this.#peer = new Peer(socket, bus.core.ports.warn);
    readLines(socket, this);
    socket.on('end', () => {
      this.#ended = true;
      this.#finishIfEnded();
    });
    socket.on('close', () => {
      this.#role?.close();
      this.#app?.close();
      this.#role = undefined;
    });
  }

  onOverflow(): void {
    this.#peer.drop(`it sent a line of over ${this.limit} characters`);
  }

  onLine(line: string): void {
    if (this.#backlog) {
      this.#backlog.push(line);
      return;
    }
    try {
      const operation = this.#app ? this.#app.receive(line) : this.#handle(line);
      if (operation) void this.#pauseFor(operation);
    } catch (error) {
      this.#warn(`could not handle a line from ${this.#peer.name}: ${messageOf(error)}`);
    }
  }

  async #pauseFor(operation: Promise<void>): Promise<void> {
    const backlog: string[] = [];
    this.#backlog = backlog;
    this.#peer.socket.pause();
    await operation;
    this.#backlog = undefined;
    this.#peer.socket.resume();
    for (const line of backlog) this.onLine(line);
    this.#finishIfEnded();
  }

  /** A client that has ended its side still gets the replies that it is owed. */
  #finishIfEnded(): void {
    if (!this.#ended || this.#backlog) return;
    this.#role?.close();
    this.#role = undefined;
    void Promise.resolve(this.#app?.drained()).then(() => this.#peer.socket.end());
  }

  #handle(line: string): void | Promise<void> {
    const input = parseJson(line);
    const parsed = parseBusMessage(input);
    if (!parsed.success) return this.#reject(input, parsed.issues);
    const message = parsed.output;
    if (message.type === 'hello') return this.#greeted ? undefined : this.#greet(message);
    if (!isOperation(message)) return this.#role?.handle(message);
    if (!this.#mayManage) {
      return this.#reply(refusal(message, `This needs a hello with role "ui" and protocol_version ${BUS_VERSION}.`));
    }
    return this.#bus.management
      .perform(message, { door: 'bus', who: this.#peer.name })
      .then((reply) => this.#reply(reply));
  }

  #reject(input: unknown, issues: Parameters<typeof describeIssue>[0]): void {
    // The value itself stays out of the log: it could be a pairing token.
    const field = v.getDotPath(issues[0]);
    const cause = input === undefined ? 'it is not JSON' : `${field ?? 'the message'} is missing or invalid`;
    this.#warn(`dropped a malformed line from ${this.#peer.name}: ${cause}.`);
    if (v.is(v.object({ type: v.literal('set_config') }), input)) {
      this.#reply({ type: 'config_error', message: describeIssue(issues) });
    }
  }

  #greet(hello: Hello): void {
    const { core, events, adapters, app } = this.#bus;
    const peer = this.#peer;
    peer.name = hello.adapter;
    const compatible = hello.protocol_version === BUS_VERSION;
    if (!compatible) this.#warn(`${peer.name} speaks protocol version ${hello.protocol_version}, not ${BUS_VERSION}.`);

    if (hello.role === 'adapter') {
      this.#role = adapters.greet(peer, hello);
    } else if (hello.app && compatible) {
      this.limit = limits.appMessageBytes;
      const caller = { door: 'cli', who: hello.app.user, runByAgent: hello.app.run_by_agent };
      this.#app = app.connect(caller, (json) => peer.write(`${json}\n`));
    } else {
      this.#mayManage = compatible;
      events.add(peer);
      this.#role = {
        handle: ({ type }) => {
          if (type === 'subscribe') this.#reply({ type: 'snapshot', snapshot: events.snapshot() });
          if (type === 'get_config') this.#reply({ type: 'config', config: core.settings.busConfig() });
        },
        close: () => events.remove(peer),
      };
    }
    this.#greeted = Boolean(this.#role ?? this.#app);
  }

  #reply(reply: BusReply): void {
    this.#bus.events.flush();
    this.#peer.send(reply);
  }

  #warn(message: string): void {
    this.#bus.core.ports.warn(`Bus: ${message}`);
  }
}
