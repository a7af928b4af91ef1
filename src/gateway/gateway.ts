// Wiring: one gateway process, from its first start to its last drain.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { SignInCode } from '../protocol/gateway.ts';
import { limits } from '../protocol/limits.ts';
import { hasCode } from '../system/errors.ts';
import { newSignInCode } from './accounts/logins.ts';
import { addUser, findOwner } from './accounts/users.ts';
import { addKey } from './bridges/keys.ts';
import { endLeases } from './bridges/presence.ts';
import { Chores } from './chores.ts';
import type { Context } from './context.ts';
import { clientAddress } from './http/client-address.ts';
import { serveHttp } from './http/routes.ts';
import type { Log } from './log.ts';
import { Metrics } from './metrics.ts';
import { Courier, pushKeys } from './notices/courier.ts';
import { Outbox } from './notices/outbox.ts';
import { newRates } from './rates.ts';
import { Sockets } from './sockets.ts';
import { writeSetting } from './store/settings.ts';
import { Store, type StoreOptions, type Write } from './store/store.ts';
import { Alarm } from './timing.ts';

export interface GatewayOptions extends StoreOptions {
  host: string;
  port: number;
  /** An origin. Without one, the gateway is reached on loopback. */
  publicUrl?: string;
  trustProxy: boolean;
  metricsPort?: number;
  /** Origins that push and webhooks may reach although they are private or not HTTPS. */
  allowedTargets: string[];
  webFolder: string;
  log: Log;
}

export interface Gateway {
  url: string;
  port: number;
  metricsPort?: number;
  /** On the first start only. */
  owner?: SignInCode;
  /** Does at once whatever has fallen due. */
  doChores(): Promise<void>;
  close(): Promise<void>;
}

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const store = await Store.open(options, options.log);
  const metrics = new Metrics();
  const server = createServer({
    requestTimeout: limits.gatewayRequestMs,
    connectionsCheckingInterval: limits.gatewayRequestMs,
  });
  const metricsServer = options.metricsPort === undefined ? undefined : metrics.server();
  const release = async (): Promise<void> => {
    for (const each of [server, metricsServer]) each?.close().closeAllConnections();
    await store.close();
  };
  try {
    await store.serve();
    const metricsPort = metricsServer && (await listen(metricsServer, options.metricsPort, '127.0.0.1'));
    // Its port is needed before it can serve. Whoever comes meanwhile is turned away, and tries again.
    server.maxConnections = -1;
    const port = await listen(server, options.port, options.host);
    const url = options.publicUrl ?? `http://127.0.0.1:${port}`;
    const { drain, ...running } = await serve({ ...options, publicUrl: url }, store, metrics, server);
    server.maxConnections = limits.gatewayConnections;
    options.log.info('started');
    return { ...running, url, port, metricsPort, close: () => drain().finally(release) };
  } catch (error) {
    await release();
    throw error;
  }
}

async function listen(server: Server, port: number | undefined, host: string): Promise<number> {
  try {
    await once(server.listen({ port, host, backlog: 4096 }), 'listening');
  } catch (error) {
    if (!hasCode(error, 'EADDRINUSE', 'EACCES')) throw error;
    throw new Error(`The gateway cannot listen on port ${port}: it is taken, or not yours to use. Choose another.`);
  }
  return (server.address() as AddressInfo).port;
}

/** There is no default secret: the first start makes the keys, the owner and the owner's one way in. */
async function found(write: Write, publicUrl: string): Promise<SignInCode | undefined> {
  await writeSetting(write.db, 'public_url', publicUrl);
  if (await findOwner(write.db)) return undefined;
  await addKey(write);
  return newSignInCode(write.db, publicUrl, await addUser(write.db, 'Owner', 'owner'), limits.ownerLinkMs);
}

async function serve(
  { publicUrl, allowedTargets, trustProxy, webFolder, log }: GatewayOptions & { publicUrl: string },
  store: Store,
  metrics: Metrics,
  server: Server,
): Promise<Pick<Gateway, 'owner' | 'doChores'> & { drain(): Promise<void> }> {
  const context: Context = {
    processId: randomUUID(),
    publicUrl,
    store,
    log,
    metrics,
    rates: newRates(),
    courier: new Courier(await store.writeAlone(({ db }) => pushKeys(db)), publicUrl, allowedTargets),
    alarm: new Alarm(() => chores.run()),
    unrecordedDepartures: new Set(),
    isDraining: false,
  };
  const owner = await store.writeAlone((write) => found(write, publicUrl));
  const sockets = new Sockets(context);
  const chores: Chores = new Chores(context, sockets, new Outbox(context));
  // No other process can be alive, so there is no need to wait for the lease of one that was killed.
  if (!store.isShared) await endLeases(store, { before: Number.MAX_SAFE_INTEGER });
  await chores.run();

  server.on('request', (request, response) =>
    serveHttp(context, webFolder, { request, response, address: clientAddress(request, trustProxy) }),
  );
  server.on('upgrade', (request, stream, head) =>
    sockets.upgrade(request, stream, head, clientAddress(request, trustProxy)),
  );

  const drain = async (): Promise<void> => {
    log.info('draining', { count: sockets.bridges.size });
    context.isDraining = true;
    await sockets.close();
    context.alarm.stop();
    await chores.finish();
    await endLeases(store, { id: context.processId });
    log.info('stopped');
  };
  return { owner, doChores: () => chores.finish(), drain };
}
