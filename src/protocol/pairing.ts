// Device protocol v1: the HTTP exchange that pairs a bridge with a gateway.
import * as v from 'valibot';
import { idOf, KeySet, maybeText } from './device.ts';

export const PAIR_START_PATH = '/v1/devices/pair/start';
export const PAIR_STATUS_PATH = '/v1/devices/pair/status/';

export const PairStarted = v.object({
  pairingId: v.pipe(v.string(), v.nonEmpty()),
  code: v.pipe(v.string(), v.nonEmpty()),
  pairUrl: v.pipe(v.string(), v.url()),
  expiresAt: v.string(),
  minBridgeVersion: maybeText,
  protocolVersion: v.optional(v.number()),
});
export type PairStarted = v.InferOutput<typeof PairStarted>;

export const PairStatus = v.variant('status', [
  v.object({ status: v.picklist(['pending', 'expired', 'rejected', 'used']) }),
  v.object({
    status: v.literal('completed'),
    deviceId: idOf('dev'),
    userId: idOf('usr'),
    gatewayUrl: v.pipe(v.string(), v.url()),
    serverKeys: v.pipe(KeySet, v.minEntries(1, 'is empty')),
  }),
]);
export type PairStatus = v.InferOutput<typeof PairStatus>;
