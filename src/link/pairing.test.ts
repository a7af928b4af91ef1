import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { StrictGateway } from '../../test/link/strict-gateway.ts';
import { awaitApproval, baseUrlOf } from './pairing.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: vi.fn() }));

/** Answers each poll with the next status, and then with `pending`. Gives the error, and the seconds that it took. */
async function polled(statuses) {
  vi.useFakeTimers({ toFake: ['Date'] });
  vi.mocked(sleep).mockImplementation(async (milliseconds) => vi.setSystemTime(Date.now() + milliseconds));
  const gateway = await StrictGateway.start();
  onTestFinished(() => vi.useRealTimers() && gateway.close());
  gateway.routes.set('/v1/devices/pair/status/id', (_, response) =>
    response.writeHead(statuses.shift() ?? 200).end('{"status":"pending"}'),
  );
  const began = Date.now();
  const { message } = await awaitApproval(gateway.url, 'id').catch((error) => error);
  return [message, (Date.now() - began) / 1000];
}

test.each([
  [[], /in time/, 600],
  [[500, 500, 500, 500, 500, 200, 502], /in time/, 600],
  [[500, 500, 500, 500, 500, 500], /500/, 10],
  [[200, 409], /used/, 2],
  [[410], /expired/, 0],
  [[302], /302/, 0],
])('polling through %j ends with %s after %i s', async (statuses, message, seconds) => {
  expect(await polled(statuses)).toEqual([expect.stringMatching(message), seconds]);
});

test('an address is taken as people type it', () => {
  const typed = ['gateway.invalid', ' https://gateway.invalid/team/ ', 'localhost:8080', 'http://[::1]:80'];
  expect(typed.map(baseUrlOf)).toEqual([
    'https://gateway.invalid',
    'https://gateway.invalid/team',
    'http://localhost:8080',
    'http://[::1]',
  ]);
  for (const each of ['', 'ftp://gateway.invalid', 'https://me:word@gateway.invalid'])
    expect(() => baseUrlOf(each)).toThrow();
});
