import type { AsyncEntry } from '@napi-rs/keyring';
import { messageOf } from '../protocol/text.ts';

/** Long enough for a person to answer an unlock prompt. */
const WAIT_MS = 60_000;

/** Throws if this machine has no keychain. Linux's kernel keyring does not count, as it forgets at a reboot. */
async function entry(account: string): Promise<AsyncEntry> {
  const { AsyncEntry } = await import('@napi-rs/keyring');
  return new AsyncEntry('flybridge', account, { linux: { store: 'secret-service' } });
}

/** Returns false if there is no keychain, and throws if there is one that will not take it. */
export async function saveSecret(account: string, secret: string): Promise<boolean> {
  const slot = await entry(account).catch(() => undefined);
  await slot?.setPassword(secret, AbortSignal.timeout(WAIT_MS));
  return slot !== undefined;
}

/** Null only if the keychain is open and does not have it. */
export async function readSecret(account: string): Promise<string | null> {
  try {
    return (await (await entry(account)).getPassword(AbortSignal.timeout(WAIT_MS))) ?? null;
  } catch (error) {
    throw new Error(`The keychain is locked or out of reach. Unlock it. (${messageOf(error)})`);
  }
}

export async function deleteSecret(account: string): Promise<void> {
  await (await entry(account)).deleteCredential(AbortSignal.timeout(WAIT_MS));
}
