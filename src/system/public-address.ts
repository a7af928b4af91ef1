import { type LookupAddress, lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';

function blockList(family: 'ipv4' | 'ipv6', ranges: string): BlockList {
  const list = new BlockList();
  for (const [network = '', prefix] of ranges.split(' ').map((range) => range.split('/'))) {
    list.addSubnet(network, Number(prefix), family);
  }
  return list;
}

// From IANA's registries of special-purpose addresses.
const SPECIAL_V4 = blockList(
  'ipv4',
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 ' +
    '192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3',
);
const GLOBAL_V6 = blockList('ipv6', '2000::/3');
/** Two of these are tunnels that carry an IPv4 address, which could be a private one. */
const SPECIAL_V6 = blockList('ipv6', '2001::/23 2001:db8::/32 2002::/16 3fff::/20');

export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 4) return !SPECIAL_V4.check(address, 'ipv4');
  return isIP(address) === 6 && GLOBAL_V6.check(address, 'ipv6') && !SPECIAL_V6.check(address, 'ipv6');
}

/**
 * A `lookup` for requests to an address that somebody else chose. The address that is checked is the one that is
 * then dialled. Node does not call it for a host that is already an IP address.
 */
export const publicLookup: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, { ...options, all: true }, (error, addresses: LookupAddress[] = []) => {
    const [first] = addresses;
    if (error || !first) callback(error, '');
    else if (!addresses.every(({ address }) => isPublicAddress(address)))
      callback(new Error(`${hostname} is not a public address.`), '');
    else if (options.all) callback(null, addresses);
    else callback(null, first.address, first.family);
  });
};
