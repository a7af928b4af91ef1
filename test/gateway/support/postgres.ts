import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { postgresFolder } from '../../support/programs.ts';
import { until } from '../../support/until.ts';

const NOBODY = 65534;

/** A throw-away PostgreSQL server, on a Unix socket alone. */
export class Postgres {
  folder = mkdtempSync('/tmp/fb-pg-');
  #databases = 0;
  #server;

  static async start() {
    const postgres = new Postgres();
    const { folder } = postgres;
    // It refuses to run as root.
    const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    if (user.uid) chownSync(folder, NOBODY, NOBODY);
    const options = { ...user, cwd: folder, env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' }, stdio: 'ignore' };
    const program = (name) => join(postgresFolder(), name);
    execFileSync(program('initdb'), ['-D', 'data', '-U', 'tester', '-A', 'trust', '-E', 'UTF8', '--no-sync'], options);
    postgres.#server = spawn(program('postgres'), ['-D', 'data', '-k', folder, '-h', '', '-F'], options);
    await until(() => postgres.query('select 1').catch(() => false));
    return postgres;
  }

  url(database = 'postgres') {
    return `postgres://tester@/${database}?host=${this.folder}`;
  }

  async query(text, url = this.url()) {
    const client = new pg.Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  async newDatabase() {
    const name = `gateway_${++this.#databases}`;
    await this.query(`create database ${name}`);
    return this.url(name);
  }

  async stop() {
    this.#server.kill('SIGQUIT');
    await once(this.#server, 'exit');
    rmSync(this.folder, { recursive: true, force: true });
  }
}
