import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';

/** Who is asking, for rate limits: an IPv4 address, or the /64 of an IPv6 one, since one host has all of that. */
export function clientAddress({ headers, socket }: IncomingMessage, trustProxy: boolean): string {
  // The last entry is the one that our proxy added. Those before it are the client's own word.
  const forwarded = trustProxy ? String(headers['x-forwarded-for']).split(',').at(-1)?.trim() : undefined;
  const address = (forwarded && isIP(forwarded) ? forwarded : (socket.remoteAddress ?? '')).replace(
    /^::ffff:(?=.*\.)/i,
    '',
  );
  if (isIP(address) !== 6) return address;
  const [before = [], after = []] = address.split('::').map((half) => half.split(':').filter(Boolean));
  const groups = [...before, ...Array(8 - before.length - after.length).fill('0'), ...after];
  const network = groups.slice(0, 4).map((group) => Number.parseInt(group, 16).toString(16));
  return `${network.join(':')}::/64`;
}
