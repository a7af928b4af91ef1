// What the operator can do from the server's shell, with or without a gateway running.
import type { PairingView, SignInCode } from '../protocol/gateway.ts';
import { limits } from '../protocol/limits.ts';
import { newSignInCode } from './accounts/logins.ts';
import { approvePairing, findPairing } from './accounts/pairings.ts';
import { findOwner } from './accounts/users.ts';
import { addKey } from './bridges/keys.ts';
import { Log } from './log.ts';
import { readSetting } from './store/settings.ts';
import { Store, type StoreOptions } from './store/store.ts';

async function asOwner<Result>(
  options: StoreOptions,
  work: (store: Store, ownerId: string) => Promise<Result>,
): Promise<Result> {
  const store = await Store.open(options, new Log(() => {}));
  try {
    const ownerId = await findOwner(store.db);
    if (ownerId) return await work(store, ownerId);
    const place = options.databaseUrl ? 'on that database' : `in ${options.dataFolder}`;
    throw new Error(`No gateway has run ${place}. Give the --data or --database-url that it runs with.`);
  } finally {
    await store.close();
  }
}

export function approveForOwner(options: StoreOptions, code: string): Promise<PairingView & { machineId: string }> {
  return asOwner(options, async (store, ownerId) => ({
    ...(await findPairing(store.db, ownerId, code)),
    machineId: await approvePairing(store, ownerId, code),
  }));
}

export function newOwnerLink(options: StoreOptions): Promise<SignInCode> {
  return asOwner(options, (store, ownerId) =>
    store.writeAlone(async ({ db }) =>
      newSignInCode(db, (await readSetting(db, 'public_url')) ?? '', ownerId, limits.ownerLinkMs),
    ),
  );
}

/** Returns the new key's id. */
export function rotateKey(options: StoreOptions): Promise<string> {
  return asOwner(options, (store) => store.writeAlone(addKey));
}
