// The rows of both databases. Times are milliseconds since 1970, and flags are 0 or 1.
// Whatever a peer wrote is kept as JSON, which escapes the characters that a text column would refuse.
import type { Kysely } from 'kysely';
import type { CommandBody } from '../../protocol/device.ts';
import type { MachineLabel, Subscription, Topics, Webhook } from '../../protocol/gateway.ts';
import type { Activity, Outcome, SentCommand } from '../../protocol/views.ts';
import type { Due } from '../notices/due.ts';
import type { Approval, Facts, Session } from '../v1/state.ts';

export type Json<Value> = string & { readonly holds: Value };
export const toJson = <Value>(value: Value): Json<Value> => JSON.stringify(value) as Json<Value>;
export const fromJson = <Value>(json: Json<Value>): Value => JSON.parse(json);

/** Each change to a machine has the next version, and stamps it on the rows that it writes. */
interface Versioned {
  machine_id: string;
  version: number;
}

export interface Tables {
  settings: { name: string; value: string };
  signing_keys: { number: number; seed: string };
  processes: { id: string; alive_at: number };

  users: { id: string; name: string; is_owner: number; joined: number; created_at: number };
  sign_in_codes: { hash: string; user_id: string; expires_at: number };
  logins: { id: string; user_id: string; token_hash: string; name: string; created_at: number; used_at: number };
  /** The id is the login's for push, and the user's for a webhook. */
  targets: {
    id: string;
    user_id: string;
    login_id: string | null;
    address: Json<Subscription | Webhook>;
    topics: Json<Topics>;
    gone: number;
    sent_at: number | null;
    received_at: number | null;
    receipt_hash: string | null;
    error: string | null;
  };
  pairings: {
    id_hash: string;
    code_hash: string;
    public_key: string;
    label: Json<MachineLabel>;
    replaces: string | null;
    address: string;
    status: 'pending' | 'rejected' | 'completed';
    machine_id: string | null;
    expires_at: number;
  };

  machines: {
    id: string;
    user_id: string;
    public_key: string;
    label: Json<MachineLabel>;
    /** The newest signing key that it is known to have pinned. */
    key_number: number;
    paired_at: number;
    /** Both are set exactly while it is online. */
    socket_id: string | null;
    process_id: string | null;
    since: number | null;
    version: number;
  };
  facts: Versioned & { body: Json<Facts> };
  /** Without a body it has been dropped, and stays only until every reader has seen that. */
  sessions: Versioned & { id: string; touched_at: number; body: Json<Session> | null };
  /** Without a body it has ended, and stays so that an announcement that comes late cannot raise it. */
  approvals: { machine_id: string; id: string; expires_at: number; body: Json<Approval> | null };
  activity: { machine_id: string; session_id: string; number: number; body: Json<Activity> };
  seen_events: { machine_id: string; id: Json<string>; seen_at: number };
  commands: Versioned & {
    key: string;
    /** The machine's version when it was made. */
    number: number;
    /** Of what the app sent, so that a key cannot be taken for another command's. */
    fingerprint: string;
    who: string;
    shown: Json<Pick<SentCommand, 'action' | 'sessionId' | 'requestId' | 'detail'>>;
    command_id: string;
    body: Json<CommandBody>;
    created_at: number;
    expires_at: number;
    sends: number;
    send_at: number;
    outcome: Json<Outcome> | null;
  };
  attachments: {
    secret_hash: string;
    machine_id: string;
    command_key: string;
    media_type: string;
    size: number;
    bytes: Buffer;
    expires_at: number;
  };
  notices: { id: string; machine_id: string; due_at: number; body: Json<Due> };
}

export type Db = Kysely<Tables>;
