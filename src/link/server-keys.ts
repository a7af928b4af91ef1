import * as v from 'valibot';
import { type GatewayFrame, KeySet } from '../protocol/device.ts';
import { keySetText } from '../protocol/signed-text.ts';
import { VerifyingKey } from '../system/ed25519.ts';

type Offer = Pick<Extract<GatewayFrame, { kind: 'auth.result' }>, 'serverKeys' | 'serverKeysSignature'>;

/** The gateway's keys as pinned. They are trusted on sight only at pairing. */
export class ServerKeys {
  readonly #save: (keys: KeySet) => void;
  #pinned = new Map<string, { text: string; key: VerifyingKey }>();

  constructor(keys: KeySet, save: (keys: KeySet) => void) {
    this.#save = save;
    this.#pin(keys);
  }

  verify(keyId: string, text: string, signature: string): boolean {
    return this.#pinned.get(keyId)?.key.verifies(text, signature) ?? false;
  }

  /** Takes an offered set in place of the pinned one. Returns why, if it does not. */
  consider({ serverKeys: keys, serverKeysSignature: proof }: Offer): string | undefined {
    if (!keys) return undefined;
    const offered = Object.entries(keys);
    if (offered.length === 0 || !v.is(KeySet, keys)) return 'it is empty or malformed';
    const addsNothing = offered.every(([id, text]) => this.#pinned.get(id)?.text === text);
    if (!addsNothing && !(proof && this.verify(proof.keyId, keySetText(keys), proof.signature))) {
      return 'it has a new key, and no pinned key has signed it';
    }
    if (addsNothing && offered.length === this.#pinned.size) return undefined;
    this.#save(keys);
    this.#pin(keys);
    return undefined;
  }

  #pin(keys: KeySet): void {
    this.#pinned = new Map(Object.entries(keys).map(([id, text]) => [id, { text, key: new VerifyingKey(text) }]));
  }
}
