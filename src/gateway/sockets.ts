import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { DESK_SOCKET_PATH } from '../protocol/desk.ts';
import { closeCodes, device, type GatewayFrame } from '../protocol/device.ts';
import type { AccountFrame } from '../protocol/gateway.ts';
import { limits } from '../protocol/limits.ts';
import { refuseUpgrade } from '../system/refusals.ts';
import { App } from './app/app.ts';
import { appDoorkeeper } from './app/sign-in.ts';
import { Bridge } from './bridges/bridge.ts';
import { BRIDGE_SOCKET_PATH, bridgeDoorkeeper } from './bridges/handshake.ts';
import type { Context } from './context.ts';
import { CLOSE, Peer } from './peer.ts';

/** How long the other side has to answer a close. */
const CLOSE_WAIT_MS = 2000;
const ACK_CHECK_MS = 50;

function socketServer(maxPayload: number): WebSocketServer {
  const options = { noServer: true, clientTracking: false, autoPong: false, maxPayload, closeTimeout: CLOSE_WAIT_MS };
  return new WebSocketServer(options);
}

/** Every WebSocket of this process. */
export class Sockets {
  readonly bridges = new Set<Bridge>();
  readonly #context: Context;
  readonly #peers = new Set<Peer<never>>();
  /** Each signed-in app's user, oldest first. */
  readonly #apps = new Map<Peer<never>, string>();
  readonly #bridgeServer = socketServer(device.frameBytes);
  readonly #appServer = socketServer(limits.appMessageBytes);

  constructor(context: Context) {
    this.#context = context;
  }

  /** The Origin is not checked. No cookie is used, so another site's page has nothing to ride on. */
  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer, address: string): void {
    const isBridge = request.url === BRIDGE_SOCKET_PATH;
    stream.on('error', () => {});
    if (!isBridge && request.url !== DESK_SOCKET_PATH) refuseUpgrade(stream, '404 Not Found');
    else if (this.#context.isDraining) refuseUpgrade(stream, '503 Shutting down');
    else if (!this.#context.rates.request.allows(address)) refuseUpgrade(stream, '429 Too Many Requests');
    else {
      (isBridge ? this.#bridgeServer : this.#appServer).handleUpgrade(request, stream, head, (socket) => {
        const peer = new Peer<GatewayFrame | AccountFrame>(socket, this.#context.log);
        this.#peers.add(peer);
        void peer.ended.then(() => this.#peers.delete(peer));
        if (isBridge) this.#greetBridge(peer, stream, address);
        else this.#greetApp(peer, stream, address);
      });
    }
  }

  checkPulses(): void {
    for (const peer of this.#peers) peer.checkPulse();
  }

  /** Gives commands that are under way time for their acks. Resolves once all that was received has been handled. */
  async close(): Promise<void> {
    const deadline = performance.now() + limits.drainMs;
    while (performance.now() < deadline && [...this.#peers].some((peer) => peer.awaitsAck)) await sleep(ACK_CHECK_MS);
    for (const peer of this.#peers) peer.close(CLOSE.goingAway, 'The gateway is shutting down.');
    await Promise.all([...this.#peers].map((peer) => peer.ended));
  }

  #greetBridge(peer: Peer<GatewayFrame>, stream: Duplex, address: string): void {
    const doorkeeper = bridgeDoorkeeper(this.#context, peer, address, (machineId, bridgeVersion) => {
      const bridge = new Bridge(this.#context, peer, machineId);
      peer.admit(bridge);
      this.bridges.add(bridge);
      this.#count(peer, 'bridge', () => this.bridges.delete(bridge));
      return bridge.open(bridgeVersion);
    });
    peer.greet(doorkeeper, stream, device.handshakeMs, closeCodes.handshakeFailed);
  }

  #greetApp(peer: Peer<AccountFrame>, stream: Duplex, address: string): void {
    const doorkeeper = appDoorkeeper(this.#context, peer, address, (login, token) => {
      const ofUser = [...this.#apps].filter(([other, userId]) => userId === login.userId && other.isOpen);
      if (ofUser.length >= limits.userSockets) ofUser[0]?.[0].close(CLOSE.tryLater, 'Too many pages are open.');
      peer.admit(new App(this.#context, peer, login, token));
      this.#apps.set(peer, login.userId);
      this.#count(peer, 'app', () => this.#apps.delete(peer));
    });
    peer.greet(doorkeeper, stream, limits.signInWaitMs, CLOSE.violation);
  }

  #count(peer: Peer<never>, kind: 'bridge' | 'app', forget: () => void): void {
    const { sockets } = this.#context.metrics;
    sockets.inc({ peer: kind });
    void peer.ended.then(() => {
      sockets.dec({ peer: kind });
      forget();
    });
  }
}
