import { type CommandBody, DEVICE_VERSION, type GatewayFrame } from '../../protocol/device.ts';
import { canonicalJson } from '../../protocol/signed-text.ts';
import { newId } from '../../system/ed25519.ts';
import { randomSecret } from '../../system/hash.ts';
import { keyId, type ServerKey } from './keys.ts';

/** A command without its envelope. Every default is written out, since some bridges verify what they have parsed. */
export type Order<Body = CommandBody> = Body extends CommandBody ? Pick<Body, 'type' | 'payload'> : never;

export function commandBody(
  order: Order,
  to: Pick<CommandBody, 'userId' | 'deviceId'>,
  expiresAt: number,
): CommandBody {
  const commandId = newId('cmd');
  return {
    version: DEVICE_VERSION,
    commandId,
    userId: to.userId,
    deviceId: to.deviceId,
    issuedAt: new Date().toISOString(),
    expiresAt: new Date(expiresAt).toISOString(),
    nonce: randomSecret(),
    idempotencyKey: commandId,
    ...order,
  };
}

/** Ed25519 signs the same text the same way each time, so a resend is identical. */
export function commandFrame(body: CommandBody, { number, key }: ServerKey): GatewayFrame {
  return { kind: 'command', envelope: { keyId: keyId(number), signature: key.sign(canonicalJson(body)), body } };
}
