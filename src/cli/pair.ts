import { existsSync, rmSync } from 'node:fs';
import { awaitApproval, baseUrlOf, beginPairing } from '../link/pairing.ts';
import { type Pairing, readPairing, writePairing } from '../link/pairing-file.ts';
import { messageOf, oneLine } from '../protocol/text.ts';
import { SigningKey } from '../system/ed25519.ts';
import { makeHome, userHome } from '../system/home.ts';
import { deleteSecret, saveSecret } from '../system/keychain.ts';
import { refuseAgentCaller } from './agent-caller.ts';
import { connectIfRunning } from './client.ts';
import { untilTerminated } from './lifetime.ts';
import { fail, print, styled, wantsJson } from './output.ts';

const home = userHome();

/** With --json, standard output is for the result alone, and the person still has to see the code. */
function tell(text: string): void {
  (wantsJson() ? process.stderr : process.stdout).write(`${text}\n`);
}

/** A damaged file can be replaced or removed like any other. */
function currentPairing(): Pairing | undefined {
  try {
    return readPairing(home.pairing);
  } catch {
    return undefined;
  }
}

async function keep(key: SigningKey, inFile: boolean): Promise<Pairing['key']> {
  const keychainAccount = `device key ${key.publicKey}`;
  try {
    return !inFile && (await saveSecret(keychainAccount, key.seed)) ? { keychainAccount } : { seed: key.seed };
  } catch (error) {
    throw new Error(
      `The keychain would not take this machine's key (${messageOf(error)}). Unlock it, or add --key-file.`,
    );
  }
}

async function discard(key: Pairing['key'] | undefined): Promise<void> {
  if (!key || 'seed' in key) return;
  await deleteSecret(key.keychainAccount).catch(() =>
    tell(`A key that is no longer used is still in the keychain: "${key.keychainAccount}".`),
  );
}

async function negotiate(baseUrl: string, publicKey: string, old: Pairing | undefined): Promise<Omit<Pairing, 'key'>> {
  const started = await beginPairing(baseUrl, publicKey, old?.baseUrl === baseUrl ? old.deviceId : undefined);
  if (started.clockIsOff)
    tell("This machine's clock and the gateway's differ by over a minute. Commands may be refused as expired.");
  tell(`Approve this code at ${oneLine(started.pairUrl, 500)}\n\n  ${styled('bold', oneLine(started.code, 100))}\n`);
  const { deviceId, userId, gatewayUrl, serverKeys } = await awaitApproval(baseUrl, started.pairingId);
  return { deviceId, userId, gatewayUrl, serverKeys, baseUrl };
}

export async function pair(url: string, options: { keyFile?: boolean }): Promise<void> {
  const config = await refuseAgentCaller('pair this machine');
  const baseUrl = baseUrlOf(url);
  const old = currentPairing();
  const signingKey = new SigningKey();
  // The new key is put beside the old one. Nothing of the old pairing is touched until the new one is complete.
  const key = await keep(signingKey, options.keyFile === true);
  let pairing: Pairing;
  try {
    const agreed = await Promise.race([negotiate(baseUrl, signingKey.publicKey, old), untilTerminated()]);
    if (!agreed) throw new Error('Not paired. Nothing was changed.');
    pairing = { ...agreed, key };
    makeHome(home);
    writePairing(home.pairing, pairing);
  } catch (error) {
    await discard(key);
    fail(messageOf(error));
    process.exit();
  }
  await discard(old?.key);

  const daemon = await connectIfRunning();
  daemon?.close();
  print({ deviceId: pairing.deviceId, gateway: baseUrl, key: 'seed' in key ? 'file' : 'keychain' }, () =>
    [
      `Paired with ${baseUrl}. ${daemon ? 'The daemon is connecting.' : 'Run flybridge to start the daemon.'}`,
      'It can reach only the folders that you register: flybridge project add',
      `This machine now stays awake while agents work or wait, and on mains power for ${config.stay_awake_minutes} minutes after you leave. Closing the lid ends that.`,
    ].join('\n'),
  );
}

export async function unpair(): Promise<void> {
  const wasPaired = existsSync(home.pairing);
  const old = currentPairing();
  rmSync(home.pairing, { force: true });
  await discard(old?.key);
  print({ unpaired: wasPaired }, () =>
    wasPaired ? 'Unpaired. The gateway lists this machine until you remove it there.' : 'This machine was not paired.',
  );
}
