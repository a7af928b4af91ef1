import * as v from 'valibot';
import {
  BridgeFrame,
  closeCodes,
  DEVICE_VERSION,
  type FATAL_REFUSALS,
  type GatewayFrame,
} from '../../protocol/device.ts';
import { parseJson } from '../../protocol/json.ts';
import { challengeText } from '../../protocol/signed-text.ts';
import { VerifyingKey } from '../../system/ed25519.ts';
import { randomSecret } from '../../system/hash.ts';
import type { Context } from '../context.ts';
import type { Party, Peer } from '../peer.ts';

export const BRIDGE_SOCKET_PATH = '/v1/bridge';

type Reason = (typeof FATAL_REFUSALS)[number] | 'rate_limited' | 'nonce_mismatch' | 'invalid_frame';
type Response = Extract<BridgeFrame, { kind: 'auth.response' }>;

export function refuseBridge({ metrics }: Context, peer: Peer<GatewayFrame>, reason: Reason): void {
  metrics.refusals.inc({ reason });
  peer.send({ kind: 'auth.result', ok: false, error: reason });
  peer.close(closeCodes.handshakeFailed, reason);
}

/** Challenges a bridge, and calls `admit` once it has proved which machine it is. */
export function bridgeDoorkeeper(
  context: Context,
  peer: Peer<GatewayFrame>,
  address: string,
  admit: (machineId: string, bridgeVersion: string) => Promise<void>,
): Party {
  let challenge: { deviceId: string; nonce: string } | undefined;

  const faultIn = async ({ deviceId, nonce, signature, protocolVersion }: Response): Promise<Reason | undefined> => {
    if (!challenge) return 'invalid_frame';
    if (deviceId !== challenge.deviceId) return 'device_mismatch';
    if (nonce !== challenge.nonce) return 'nonce_mismatch';
    // A later bridge offers more, and speaks version 1 when the result names none.
    if (protocolVersion < DEVICE_VERSION) return 'protocol_version';
    const machines = context.store.db.selectFrom('machines').select('public_key');
    const machine = await machines.where('id', '=', deviceId).executeTakeFirst();
    if (!machine) return 'revoked';
    const isProved = new VerifyingKey(machine.public_key).verifies(challengeText(deviceId, nonce), signature);
    return isProved ? undefined : 'bad_signature';
  };

  return {
    async handle([text = '']) {
      if (!peer.isOpen) return;
      const parsed = v.safeParse(BridgeFrame, parseJson(text));
      const frame = parsed.success ? parsed.output : undefined;
      if (frame?.kind === 'auth.request' && !challenge) {
        if (!context.rates.handshake.allows(address)) return refuseBridge(context, peer, 'rate_limited');
        challenge = { deviceId: frame.deviceId, nonce: randomSecret() };
        return peer.send({ kind: 'auth.challenge', nonce: challenge.nonce });
      }
      if (frame?.kind !== 'auth.response') return refuseBridge(context, peer, 'invalid_frame');
      const fault = await faultIn(frame);
      if (fault) refuseBridge(context, peer, fault);
      else if (peer.isOpen) await admit(frame.deviceId, frame.bridgeVersion);
    },
  };
}
