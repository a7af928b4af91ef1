// Keys and signatures as the device protocol writes them: raw bytes in unpadded base64url.
import { createPrivateKey, createPublicKey, type KeyObject, randomBytes, sign, verify } from 'node:crypto';
import type { IdPrefix } from '../protocol/device.ts';

/** What stands before the 32-byte seed in a PKCS #8 Ed25519 key. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export function newId(prefix: IdPrefix): string {
  return `${prefix}_${randomBytes(16).toString('hex')}`;
}

export class SigningKey {
  readonly seed: string;
  readonly publicKey: string;
  readonly #key: KeyObject;

  constructor(seed: string = randomBytes(32).toString('base64url')) {
    this.seed = seed;
    this.#key = createPrivateKey({
      key: Buffer.concat([PKCS8_PREFIX, Buffer.from(seed, 'base64url')]),
      format: 'der',
      type: 'pkcs8',
    });
    this.publicKey = String(this.#key.export({ format: 'jwk' }).x);
  }

  sign(text: string): string {
    return sign(null, Buffer.from(text), this.#key).toString('base64url');
  }
}

export class VerifyingKey {
  readonly #key: KeyObject;

  constructor(publicKey: string) {
    this.#key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x: publicKey }, format: 'jwk' });
  }

  verifies(text: string, signature: string): boolean {
    // The decoder would skip what is not base64url, and so take many spellings of one signature.
    return (
      /^[\w-]{86}$/.test(signature) && verify(null, Buffer.from(text), this.#key, Buffer.from(signature, 'base64url'))
    );
  }
}
