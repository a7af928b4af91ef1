// The exact text that each signature of the device protocol covers.
import { device } from './device.ts';

/** JSON with no white space and with keys sorted at every depth. Throws on input nested past the limit. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(sorted(value, 0));
}

function sorted(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= device.frameDepth) throw new Error(`It is nested over ${device.frameDepth} levels deep.`);
  if (Array.isArray(value)) return value.map((each) => sorted(each, depth + 1));
  // Rebuilt as an object, which puts integer-like keys first. Other implementations have that quirk, so it is kept.
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, each]) => [key, sorted(each, depth + 1)]));
}

export function challengeText(deviceId: string, nonce: string): string {
  return `${deviceId}.${nonce}`;
}

export function keySetText(keys: Record<string, string>): string {
  return `pagr.server-keys.v1:${canonicalJson(keys)}`;
}
