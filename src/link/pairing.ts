// Pairing with a gateway, over HTTP.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { DEVICE_VERSION, device } from '../protocol/device.ts';
import { describeIssue } from '../protocol/issues.ts';
import { parseJson } from '../protocol/json.ts';
import { PAIR_START_PATH, PAIR_STATUS_PATH, PairStarted, PairStatus } from '../protocol/pairing.ts';
import { isOlder } from '../protocol/versions.ts';
import { VERSION } from '../system/installation.ts';
import { bridgeIdentity } from './identity.ts';
import { causeOf, checkTransport, isLoopback, readBody, send } from './network.ts';

const CLOCK_WARNING_MS = 60_000;

const HTTP_REFUSALS: Record<number, string> = {
  401: 'The gateway does not allow this machine to pair.',
  403: 'The gateway does not allow this machine to pair.',
  404: 'There is no gateway at that address. Check it.',
  409: 'The code has already been used. Pair again.',
  410: 'The code has expired. Pair again.',
  426: 'The gateway needs a newer Flybridge.',
  429: 'The gateway has had too many attempts. Wait a minute, and pair again.',
};
const ENDINGS = {
  expired: HTTP_REFUSALS[410],
  used: HTTP_REFUSALS[409],
  rejected: 'The pairing was declined at the gateway.',
};

/** A failure that may pass. */
class Unreachable extends Error {}

/** Takes an address as people type one: with or without a scheme, and with or without a last slash. */
export function baseUrlOf(typed: string): string {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z0-9+.-]*:\/\//i.test(text);
  const url = URL.parse(hasScheme ? text : `https://${text}`);
  if (!url || url.username || url.password)
    throw new Error(`"${typed}" is not a gateway's address, such as https://gateway.example.com.`);
  if (!hasScheme && isLoopback(url)) url.protocol = 'http:';
  checkTransport(url, 'https:');
  return url.origin + url.pathname.replace(/\/+$/, '');
}

async function call<T>(
  url: string,
  schema: v.GenericSchema<unknown, T>,
  body?: object,
): Promise<{ reply: T; date?: string }> {
  const headers = { 'content-type': 'application/json', accept: 'application/json' };
  const options = { method: body ? 'POST' : 'GET', headers, signal: AbortSignal.timeout(device.pairing.requestMs) };
  const unreachable = (error: unknown): never => {
    throw new Unreachable(`Cannot reach ${new URL(url).origin}: ${causeOf(error)}.`);
  };
  const response = await send(new URL(url), options, body && JSON.stringify(body)).catch(unreachable);
  const text = String(await readBody(response, device.frameBytes).catch(unreachable));
  const status = response.statusCode ?? 0;
  if (status >= 500) throw new Unreachable(`The gateway is not working: it answered HTTP ${status}.`);
  if (status >= 300)
    throw new Error(HTTP_REFUSALS[status] ?? `The gateway answered HTTP ${status}. Check its address.`);
  const result = v.safeParse(schema, parseJson(text));
  if (result.success) return { reply: result.output, date: response.headers.date };
  const why = parseJson(text) === undefined ? 'it is not JSON' : describeIssue(result.issues);
  throw new Error(`That is not a reply of a v1 gateway (${why}). Check the address.`);
}

/** `delays` are the waits before each further attempt. */
async function persistently<T>(attempt: () => Promise<T>, delays: readonly number[]): Promise<T> {
  for (const delay of delays) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      await sleep(delay);
    }
  }
  return attempt();
}

export async function beginPairing(
  baseUrl: string,
  publicKey: string,
  replacesDeviceId?: string,
): Promise<PairStarted & { clockIsOff: boolean }> {
  const body = { ...bridgeIdentity, publicKey, deviceName: hostname(), replacesDeviceId };
  const { reply, date } = await persistently(
    () => call(baseUrl + PAIR_START_PATH, PairStarted, body),
    device.pairing.retriesMs,
  );
  const { protocolVersion = DEVICE_VERSION, minBridgeVersion = '0' } = reply;
  if (protocolVersion !== DEVICE_VERSION)
    throw new Error(`The gateway speaks protocol ${protocolVersion}, and Flybridge speaks ${DEVICE_VERSION}.`);
  if (isOlder(VERSION, minBridgeVersion))
    throw new Error(`The gateway needs version ${minBridgeVersion}, and this is ${VERSION}. Upgrade Flybridge.`);
  return { ...reply, clockIsOff: Math.abs(Date.parse(date ?? '') - Date.now()) > CLOCK_WARNING_MS };
}

export async function awaitApproval(
  baseUrl: string,
  pairingId: string,
): Promise<Extract<PairStatus, { status: 'completed' }>> {
  const { pollMs, totalMs, failures } = device.pairing;
  const url = baseUrl + PAIR_STATUS_PATH + encodeURIComponent(pairingId);
  for (const deadline = Date.now() + totalMs; Date.now() < deadline; await sleep(pollMs)) {
    const { reply } = await persistently(() => call(url, PairStatus), Array<number>(failures).fill(pollMs));
    if (reply.status === 'pending') continue;
    if (reply.status !== 'completed') throw new Error(ENDINGS[reply.status]);
    checkTransport(new URL(reply.gatewayUrl), 'wss:');
    return reply;
  }
  throw new Error('Nobody approved the code in time. Pair again.');
}
