// A bridge asks to join and shows a code. Whoever approves that code owns the machine.
import type { Selectable } from 'kysely';
import * as v from 'valibot';
import { DEVICE_VERSION, device, idOf, PublicKey } from '../../protocol/device.ts';
import type { PairingView } from '../../protocol/gateway.ts';
import { PAIR_FRAGMENT } from '../../protocol/gateway-paths.ts';
import { describeIssue } from '../../protocol/issues.ts';
import { limits } from '../../protocol/limits.ts';
import type { PairStarted, PairStatus } from '../../protocol/pairing.ts';
import { oneLine } from '../../protocol/text.ts';
import { newId, SigningKey } from '../../system/ed25519.ts';
import { randomSecret, sha256 } from '../../system/hash.ts';
import { BRIDGE_SOCKET_PATH } from '../bridges/handshake.ts';
import { keyId, newestKeyNumber } from '../bridges/keys.ts';
import { type Context, socketOrigin } from '../context.ts';
import { Refusal } from '../refusal.ts';
import type { Store } from '../store/store.ts';
import { type Db, fromJson, type Tables, toJson } from '../store/tables.ts';
import { codeHash, newCode } from './codes.ts';
import { revokeMachines } from './machines.ts';

/** Time for a bridge to fetch an approval that came at the last moment. */
const COLLECT_MS = 60_000;

const label = v.pipe(
  v.string(),
  v.transform((text) => oneLine(text, limits.labelChars)),
);
const PairRequest = v.object({
  publicKey: PublicKey,
  deviceName: v.pipe(label, v.nonEmpty('is empty')),
  platform: label,
  osVersion: v.optional(label, ''),
  bridgeVersion: label,
  protocolVersion: v.number(),
  replacesDeviceId: v.optional(idOf('dev')),
});

/** v1 admits only one platform, so a bridge on another names its true system in the version. */
function systemName(platform: string, osVersion: string): string {
  return /^[a-z]/i.test(osVersion) ? osVersion : `${platform} ${osVersion}`.trim();
}

export async function startPairing(
  { store, publicUrl }: Context,
  input: unknown,
  address: string,
): Promise<PairStarted> {
  const parsed = v.safeParse(PairRequest, input);
  if (!parsed.success) throw new Refusal(describeIssue(parsed.issues));
  const { publicKey, deviceName, platform, osVersion, bridgeVersion, protocolVersion, replacesDeviceId } =
    parsed.output;
  if (protocolVersion < DEVICE_VERSION) throw new Refusal('This bridge is too old. Upgrade it.', 426);

  const pairingId = randomSecret();
  const code = newCode(2);
  const expiresAt = Date.now() + device.pairing.totalMs;
  await store.writeAlone(async ({ db }) => {
    await db.deleteFrom('pairings').where('expires_at', '<=', Date.now()).execute();
    const waiting = await db.selectFrom('pairings').select('status').execute();
    if (waiting.length >= limits.pairings) throw new Refusal('Too many pairings are waiting. Try again later.', 429);
    await db
      .insertInto('pairings')
      .values({
        id_hash: sha256(pairingId),
        code_hash: codeHash(code),
        public_key: publicKey,
        label: toJson({ name: deviceName, system: systemName(platform, osVersion), bridgeVersion }),
        replaces: replacesDeviceId ?? null,
        address,
        status: 'pending',
        expires_at: expiresAt,
      })
      .execute();
  });
  const pairUrl = `${publicUrl}/${PAIR_FRAGMENT}${code}`;
  return { pairingId, code, pairUrl, expiresAt: new Date(expiresAt).toISOString(), protocolVersion: DEVICE_VERSION };
}

/** An id that is not known counts as expired: to a bridge, 404 would mean a wrong address. */
export async function pairingStatus(context: Context, pairingId: string): Promise<PairStatus> {
  const pairing = await context.store.db
    .selectFrom('pairings')
    .leftJoin('machines', 'machines.id', 'pairings.machine_id')
    .leftJoin('signing_keys', 'signing_keys.number', 'machines.key_number')
    .select(['status', 'machines.id', 'user_id', 'number', 'seed'])
    .where('id_hash', '=', sha256(pairingId))
    .where('expires_at', '>', Date.now())
    .executeTakeFirst();
  if (!pairing) return { status: 'expired' };
  const { status, id, user_id, number, seed } = pairing;
  if (status !== 'completed') return { status };
  if (!id || !user_id || !number || !seed) return { status: 'used' };
  const serverKeys = { [keyId(number)]: new SigningKey(seed).publicKey };
  return { status, deviceId: id, userId: user_id, gatewayUrl: socketOrigin(context) + BRIDGE_SOCKET_PATH, serverKeys };
}

async function pending(db: Db, code: string): Promise<Selectable<Tables['pairings']>> {
  const pairing = await db
    .selectFrom('pairings')
    .selectAll()
    .where('code_hash', '=', codeHash(code))
    .where('status', '=', 'pending')
    .where('expires_at', '>', Date.now())
    .executeTakeFirst();
  if (pairing) return pairing;
  throw new Refusal('No machine is waiting with that code. It may be mistyped, used or expired: pair again.');
}

export async function findPairing(db: Db, userId: string, code: string): Promise<PairingView> {
  const { label, address, expires_at, replaces } = await pending(db, code);
  const own = db.selectFrom('machines').select('label').where('user_id', '=', userId);
  const replaced = await own.where('id', '=', replaces).executeTakeFirst();
  return {
    ...fromJson(label),
    from: address,
    expiresAt: expires_at,
    replaces: replaced && fromJson(replaced.label).name,
  };
}

/** Returns the new machine's id. */
export function approvePairing(store: Store, userId: string, code: string): Promise<string> {
  return store.writeAlone(async (write) => {
    const { db } = write;
    const { id_hash, public_key, label, replaces } = await pending(db, code);
    // Anybody can claim to replace any machine, so it holds only for the approver's own.
    if (replaces) await revokeMachines(write, userId, replaces);
    const owned = await db.selectFrom('machines').select('id').where('user_id', '=', userId).execute();
    if (owned.length >= limits.userMachines) throw new Refusal(`You have ${owned.length} machines. Revoke one first.`);

    const id = newId('dev');
    const now = Date.now();
    const key_number = await newestKeyNumber(db);
    await db
      .insertInto('machines')
      .values({ id, user_id: userId, public_key, label, key_number, paired_at: now, version: 0 })
      .execute();
    await db
      .updateTable('pairings')
      .set({ status: 'completed', machine_id: id, expires_at: now + COLLECT_MS })
      .where('id_hash', '=', id_hash)
      .execute();
    write.announce(`account:${userId}`);
    return id;
  });
}

export function rejectPairing(store: Store, code: string): Promise<void> {
  return store.writeAlone(async ({ db }) => {
    const { id_hash } = await pending(db, code);
    await db.updateTable('pairings').set({ status: 'rejected' }).where('id_hash', '=', id_hash).execute();
  });
}
