import { sql } from 'kysely';
import type { Db } from './tables.ts';

const OF_USER = 'user_id text not null references users (id) on delete cascade';
const OF_MACHINE = 'machine_id text not null references machines (id) on delete cascade';

/** Each entry is one version, in SQL that both databases take. One that has been released is never edited. */
const MIGRATIONS: string[][] = [
  [
    'create table settings (name text primary key, value text not null)',
    'create table signing_keys (number bigint primary key, seed text not null)',
    'create table processes (id text primary key, alive_at bigint not null)',

    `create table users (id text primary key, name text not null, is_owner integer not null, joined integer not null,
      created_at bigint not null)`,
    'create unique index one_owner on users (is_owner) where is_owner = 1',
    `create table sign_in_codes (hash text primary key, ${OF_USER}, expires_at bigint not null)`,
    `create table logins (id text primary key, ${OF_USER}, token_hash text not null unique, name text not null,
      created_at bigint not null, used_at bigint not null)`,
    'create index logins_of_user on logins (user_id)',
    `create table targets (id text primary key, ${OF_USER}, login_id text references logins (id) on delete cascade,
      address text not null, topics text not null, gone integer not null, sent_at bigint, received_at bigint,
      receipt_hash text unique, error text)`,
    'create index targets_of_user on targets (user_id)',
    `create table pairings (id_hash text primary key, code_hash text not null unique, public_key text not null,
      label text not null, replaces text, address text not null, status text not null, machine_id text,
      expires_at bigint not null)`,

    `create table machines (id text primary key, ${OF_USER}, public_key text not null, label text not null,
      key_number bigint not null references signing_keys (number), paired_at bigint not null, socket_id text,
      process_id text, since bigint, version bigint not null)`,
    'create index machines_of_user on machines (user_id)',
    'create index machines_of_process on machines (process_id)',
    `create table facts (${OF_MACHINE} primary key, version bigint not null, body text not null)`,
    `create table sessions (${OF_MACHINE}, id text not null, version bigint not null, touched_at bigint not null,
      body text, primary key (machine_id, id))`,
    'create index sessions_by_version on sessions (machine_id, version)',
    `create table approvals (${OF_MACHINE}, id text not null, expires_at bigint not null, body text,
      primary key (machine_id, id))`,
    'create index open_approvals on approvals (machine_id, expires_at) where body is not null',
    `create table activity (${OF_MACHINE}, session_id text not null, number bigint not null, body text not null,
      primary key (machine_id, session_id, number))`,
    `create table seen_events (${OF_MACHINE}, id text not null, seen_at bigint not null, primary key (machine_id, id))`,
    'create index seen_events_by_age on seen_events (seen_at)',
    `create table commands (${OF_MACHINE}, key text not null, number bigint not null, version bigint not null,
      fingerprint text not null, who text not null, shown text not null, command_id text not null unique,
      body text not null, created_at bigint not null, expires_at bigint not null, sends integer not null,
      send_at bigint not null, outcome text, primary key (machine_id, key))`,
    'create index commands_by_number on commands (machine_id, number)',
    'create index commands_by_version on commands (machine_id, version)',
    'create index pending_commands on commands (machine_id, expires_at) where outcome is null',
    `create table attachments (secret_hash text primary key, ${OF_MACHINE}, command_key text not null,
      media_type text not null, size bigint not null, expires_at bigint not null, bytes bytea not null)`,
    'create index attachments_of_machine on attachments (machine_id)',
    `create table notices (id text primary key, ${OF_MACHINE}, due_at bigint not null, body text not null)`,
    'create index notices_by_time on notices (due_at)',
  ],
];

/** Call in a transaction that no other process can be in. */
export async function migrate(db: Db): Promise<void> {
  await sql`create table if not exists migrations (version bigint primary key)`.execute(db);
  const applied = (await sql`select version from migrations`.execute(db)).rows.length;
  if (applied > MIGRATIONS.length) throw new Error('a newer Flybridge wrote it. Upgrade Flybridge.');
  for (const [index, statements] of MIGRATIONS.entries()) {
    if (index < applied) continue;
    for (const statement of statements) await sql.raw(statement).execute(db);
    await sql`insert into migrations values (${index + 1})`.execute(db);
  }
}
