import { expect } from 'vitest';

export function textOf(locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join('\n'));
}

export function countOf(locator) {
  return expect.poll(() => locator.count());
}
