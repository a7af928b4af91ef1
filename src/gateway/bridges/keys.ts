// The keys that sign commands. A bridge takes a new one only on the word of one that it has pinned, so an old key is
// kept for as long as any machine is known to have no newer.
import type { GatewayFrame } from '../../protocol/device.ts';
import { keySetText } from '../../protocol/signed-text.ts';
import { SigningKey } from '../../system/ed25519.ts';
import type { Write } from '../store/store.ts';
import type { Db } from '../store/tables.ts';

export const keyId = (number: number): string => `k${number}`;

/** 0 if there is none yet. */
export async function newestKeyNumber(db: Db): Promise<number> {
  const newest = await db.selectFrom('signing_keys').select('number').orderBy('number', 'desc').executeTakeFirst();
  return newest?.number ?? 0;
}

export async function addKey({ db, announce }: Write): Promise<string> {
  const number = (await newestKeyNumber(db)) + 1;
  await db.insertInto('signing_keys').values({ number, seed: new SigningKey().seed }).execute();
  announce('keys');
  return keyId(number);
}

export interface ServerKey {
  number: number;
  key: SigningKey;
}

/** The two are the same unless the machine has yet to take a new key. */
export interface MachineKeys {
  pinned: ServerKey;
  newest: ServerKey;
}

/** Parsed once for all sockets. */
const parsedKeys = new Map<string, SigningKey>();

export async function readKeys(db: Db, pinnedNumber: number): Promise<MachineKeys> {
  const rows = await db
    .selectFrom('signing_keys')
    .selectAll()
    .where('number', '>=', pinnedNumber)
    .orderBy('number')
    .execute();
  const keys = rows.map(({ number, seed }) => {
    const key = parsedKeys.get(seed) ?? new SigningKey(seed);
    parsedKeys.set(seed, key);
    return { number, key };
  });
  const [pinned] = keys;
  if (pinned?.number !== pinnedNumber) throw new Error('A pinned key is missing.');
  return { pinned, newest: keys.at(-1) ?? pinned };
}

export function acceptance({ pinned, newest }: MachineKeys): GatewayFrame {
  const serverKeys = Object.fromEntries([pinned, newest].map(({ number, key }) => [keyId(number), key.publicKey]));
  if (pinned === newest) return { kind: 'auth.result', ok: true, serverKeys };
  const serverKeysSignature = { keyId: keyId(pinned.number), signature: pinned.key.sign(keySetText(serverKeys)) };
  return { kind: 'auth.result', ok: true, serverKeys, serverKeysSignature };
}
