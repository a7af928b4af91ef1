import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { idOf, KeySet } from '../protocol/device.ts';
import { parseJson } from '../protocol/json.ts';
import { SigningKey } from '../system/ed25519.ts';
import { hasCode } from '../system/errors.ts';
import { readSecret } from '../system/keychain.ts';

const url = v.pipe(v.string(), v.url());

const Pairing = v.object({
  deviceId: idOf('dev'),
  userId: idOf('usr'),
  /** The address that the person gave, and the WebSocket that it named. */
  baseUrl: url,
  gatewayUrl: url,
  serverKeys: v.pipe(KeySet, v.minEntries(1)),
  /** Where the key is, so that a keychain that will not open is never taken for one that does not have it. */
  key: v.union([v.object({ keychainAccount: v.string() }), v.object({ seed: v.pipe(v.string(), v.length(43)) })]),
});
export type Pairing = v.InferOutput<typeof Pairing>;

/** Undefined if this machine is not paired. */
export function readPairing(path: string): Pairing | undefined {
  try {
    return v.parse(Pairing, parseJson(readFileSync(path, 'utf8')));
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    // What is wrong with it is not quoted, since it may be the key.
    throw new Error(`${path} cannot be read. Run flybridge unpair, and pair again.`);
  }
}

export function writePairing(path: string, pairing: Pairing): void {
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify(pairing, null, 2)}\n`, { mode: 0o600, flush: true });
  renameSync(draft, path);
}

export async function deviceKey({ key }: Pairing): Promise<SigningKey> {
  const seed = 'seed' in key ? key.seed : await readSecret(key.keychainAccount);
  if (seed === null)
    throw new Error("The keychain does not give this machine's key. If it is locked, unlock it. Otherwise pair again.");
  return new SigningKey(seed);
}
