import { expect, test } from 'vitest';
import { clientAddress } from './client-address.ts';

test.for([
  ['::ffff:192.0.2.1', undefined, '192.0.2.1'],
  ['2001:DB8:0:01::5', undefined, '2001:db8:0:1::/64'],
  ['2001:db8::1:2:3:4:5', undefined, '2001:db8:0:1::/64'],
  ['::1', undefined, '0:0:0:0::/64'],
  ['127.0.0.1', 'forged, 198.51.100.7', '198.51.100.7'],
  ['127.0.0.1', '198.51.100.7, nonsense', '127.0.0.1'],
])('%s with the forwarded header %s counts as %s', ([remoteAddress, forwarded, expected]) => {
  expect(clientAddress({ socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } }, true)).toBe(expected);
});
