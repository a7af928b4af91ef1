import { randomUUID } from 'node:crypto';
import { PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { limits } from '../../protocol/limits.ts';
import type { Log } from '../log.ts';
import type { Backend, Listener } from './backend.ts';

const CHANNEL = 'flybridge';
/** A notification holds 8,000 bytes, and a signal is under 50. */
const SIGNALS_A_NOTIFICATION = 150;
const RECONNECT_MS = 500;
/** "flyb" in ASCII. */
const LOCK = 0x666c7962;

export function postgresBackend(url: string, log: Log): Backend {
  const self = randomUUID();
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const config: pg.ClientConfig = {
    connectionString: url,
    application_name: 'flybridge',
    types,
    keepAlive: true,
    keepAliveInitialDelayMillis: limits.databaseMs,
    connectionTimeoutMillis: limits.databaseMs,
    // Or a process that froze in a transaction would keep its machine locked against all the others.
    idle_in_transaction_session_timeout: limits.databaseMs,
  };
  const pool = new pg.Pool(config);
  // The query that was using a broken connection fails by itself.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));

  return {
    name: 'The PostgreSQL database',
    dialect: new PostgresDialect({ pool }),
    isShared: true,
    async excludeOthers(transaction) {
      await sql`select pg_advisory_xact_lock(${LOCK})`.execute(transaction);
    },
    async broadcast(transaction, signals) {
      for (let at = 0; at < signals.length; at += SIGNALS_A_NOTIFICATION) {
        const payload = [self, ...signals.slice(at, at + SIGNALS_A_NOTIFICATION)].join(' ');
        await sql`select pg_notify(${CHANNEL}, ${payload})`.execute(transaction);
      }
    },
    serve: (listener) => listen(config, self, listener, log),
  };
}

/** Keeps one connection listening. PostgreSQL holds nothing for a listener that is away, hence `resumed`. */
async function listen(
  config: pg.ClientConfig,
  self: string,
  listener: Listener,
  log: Log,
): Promise<() => Promise<void>> {
  let current: pg.Client | undefined;
  let timer: NodeJS.Timeout | undefined;

  const replace = (client: pg.Client, error: unknown): void => {
    if (client !== current) return;
    log.failure('listener_lost', error);
    void hangUp();
    timer = setTimeout(() => connect().then(listener.resumed, () => {}), RECONNECT_MS);
  };
  const hangUp = async (): Promise<void> => {
    const client = current;
    current = undefined;
    clearTimeout(timer);
    await client?.end();
  };
  // Asked again and again, since a connection that a firewall has dropped only goes quiet.
  const subscribe = async (client: pg.Client): Promise<void> => {
    await client.query(`listen ${CHANNEL}`);
    if (client !== current) return;
    timer = setTimeout(() => subscribe(client).catch((error) => replace(client, error)), limits.databaseMs);
  };
  const connect = async (): Promise<void> => {
    const client = new pg.Client({
      ...config,
      application_name: 'flybridge listener',
      query_timeout: limits.databaseMs,
    });
    current = client;
    client.on('error', (error) => replace(client, error));
    client.on('notification', ({ payload = '' }) => {
      const [sender, ...signals] = payload.split(' ');
      if (sender !== self) for (const signal of signals) listener.heard(signal);
    });
    try {
      await client.connect();
      await subscribe(client);
    } catch (error) {
      replace(client, error);
      throw error;
    }
  };

  await connect().catch(async (error) => {
    await hangUp();
    throw error;
  });
  return hangUp;
}
