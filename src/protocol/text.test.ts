import { expect, test } from 'vitest';
import { age, clip, oneLine, plain, visible } from './text.ts';

test('what would not show is spelled out, and ordinary text is left alone', () => {
  expect(visible('a\u001b\r\u202e\u200b\u00a0\ud800\u{e0041}')).toBe(
    'a⟨U+001B⟩⟨U+000D⟩⟨U+202E⟩⟨U+200B⟩⟨U+00A0⟩⟨U+D800⟩⟨U+E0041⟩',
  );
  expect(visible('größe 日本語 😀\n\tok')).toBe('größe 日本語 😀\n\tok');
});

test('prose loses its terminal escapes and bidi marks', () => {
  expect(plain('\u001b[2Ja\u001b]0;title\u0007b\u009b\u202ec\r\n')).toBe('abc\n');
});

test('blanks cannot push the end of a command out of sight', () => {
  expect(oneLine(`ls${' '.repeat(1000)}; rm -r src`, 40)).toBe('ls ; rm -r src');
});

test('a cut is marked, and never splits a character', () => {
  expect([clip('abc', 3), clip('abcd', 3), clip('a😀b', 3)]).toEqual(['abc', 'ab…', 'a…']);
});

test('an age is given in its largest unit', () => {
  expect([-5, 59_999, 60_000, 3_600_000, 86_400_000].map(age)).toEqual(['0s', '59s', '1m', '1h', '1d']);
});
