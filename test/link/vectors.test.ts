// The published test vectors, against the product and against the test gateway.
import { expect, test } from 'vitest';
import { canonicalJson, challengeText, keySetText } from '../../src/protocol/signed-text.ts';
import { SigningKey, VerifyingKey } from '../../src/system/ed25519.ts';
import { sha256 } from '../../src/system/hash.ts';
import { canonical, signedBy, signer } from './v1.ts';

const PUBLIC_KEYS = {
  1: 'iojj3XQJ8ZX9UtstPLpdcspnCb8dlBIb83SIAbQPb1w',
  2: 'gTl3Dqh9F19Wo1Rmw0x-zMuNipG07jeiXfYPW4_Js5Q',
  3: '7UkoxijRwsbq6QM4kFmVYSlZJzpcY_k2NsFGFKyHN9E',
};
const deviceId = `dev_${'3'.repeat(32)}`;
const body = {
  version: 1,
  commandId: `cmd_${'1'.repeat(32)}`,
  userId: `usr_${'2'.repeat(32)}`,
  deviceId,
  issuedAt: '2026-08-24T12:00:00.000Z',
  expiresAt: '2026-08-24T12:05:00.000Z',
  nonce: '0123456789abcdef',
  idempotencyKey: 'idem-0001',
  type: 'agent.send_instruction',
  payload: { sessionId: `ses_${'4'.repeat(32)}`, instruction: 'run "tests"\né', mode: 'auto', attachments: [] },
};
const COMMAND_SIGNATURE = '_x-mnhUjce9BZl_z_k3ygM764yZe8i542OSYQpFzFq_E2S2dbwipo4ErtbTyd9F-UEpOvlt3h20QpWevPv1ADA';

test.each([
  ['a command', 1, canonicalJson(body), COMMAND_SIGNATURE],
  ['a command, as the test gateway writes it', 1, canonical(body), COMMAND_SIGNATURE],
  [
    'the handshake',
    2,
    challengeText(deviceId, 'n'.repeat(32)),
    'By895GMcM8xqblznHIW8LINJZjjoRJfI_-SV-3kaxerxNinsJWxpkpiPcyqc7AwMRKuQoJnCbWLbs-P-kp5uDA',
  ],
  [
    'a key set',
    1,
    keySetText({ k2: PUBLIC_KEYS[3], k1: PUBLIC_KEYS[1] }),
    'KvCA7zux0gCiVDlKcIY1EO0fCBNl5JnWqAys0CExtjlIgcKgVWzt7eErRELcTv-7MucFMtZ54Cc19KsioaIeBw',
  ],
])('signs and verifies %s', (_, seedByte, text, signature) => {
  const seed = Buffer.alloc(32, seedByte);
  const publicKey = PUBLIC_KEYS[seedByte];
  for (const key of [new SigningKey(seed.toString('base64url')), signer('k', seed)]) {
    expect([key.publicKey, key.sign(text)]).toEqual([publicKey, signature]);
  }
  const key = new VerifyingKey(publicKey);
  expect([key.verifies(text, signature), signedBy(publicKey, text, signature)]).toEqual([true, true]);
  expect([key.verifies(`${text} `, signature), signedBy(publicKey, `${text} `, signature)]).toEqual([false, false]);
  expect(key.verifies(text, `${signature}==`)).toBe(false);
});

test('hashes a preview', () => {
  expect(sha256('$ npm test')).toBe('5902784623a8b9a8efdbf4c3e053472b162dda3106828c820a766a106e33acf7');
});

test('canonical JSON sorts by code unit, puts integer-like keys first and drops what is undefined', () => {
  const value = { b: [{ z: 1, y: undefined }, 0], '\uff01': 1, '😀': 2, B: null, 10: 'ten', 2: 'two' };
  expect(canonicalJson(value)).toBe('{"2":"two","10":"ten","B":null,"b":[{"z":1},0],"😀":2,"\uff01":1}');
});

test('canonical JSON covers a key named __proto__', () => {
  expect(canonicalJson(JSON.parse('{"a":1,"__proto__":{"b":2}}'))).toBe('{"__proto__":{"b":2},"a":1}');
});
