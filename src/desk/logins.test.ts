import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { limits } from '../protocol/limits.ts';
import { Logins } from './logins.ts';

let logins: Logins;
const invite = () => logins.signIn({ code: logins.newCode() });

beforeEach(() => {
  vi.useFakeTimers();
  const saved = new Map();
  logins = new Logins({ get: () => saved.get(0), set: (value) => saved.set(0, value) });
});
afterEach(() => vi.useRealTimers());

test('a link expires', () => {
  const [early, late] = [logins.newCode(), logins.newCode()];
  vi.advanceTimersByTime(limits.signInLinkMs - 1);
  expect(logins.signIn({ code: early })).toBeDefined();
  vi.advanceTimersByTime(1);
  expect(logins.signIn({ code: late })).toBeUndefined();
});

test('a token lasts while it is used, and not otherwise', () => {
  const [used, idle] = [invite(), invite()];
  vi.advanceTimersByTime(limits.deskLoginMs - 1);
  logins.signIn({ token: used });
  vi.advanceTimersByTime(1);
  expect([logins.signIn({ token: used }), logins.signIn({ token: idle })]).toEqual([used, undefined]);
});

test('the browser that was used longest ago makes room', () => {
  const [oldest, next] = Array.from({ length: limits.deskLogins + 1 }, invite);
  expect([logins.signIn({ token: oldest }), logins.signIn({ token: next })]).toEqual([undefined, next]);
});
