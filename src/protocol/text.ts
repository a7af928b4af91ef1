// Text from agents is shown on pages and terminals. These functions keep it from being anything but text.

// Controls, format characters (bidi, zero width, tags), line separators, lone surrogates, and blanks that pass for a space.
const HIDDEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: matching terminal escapes is the point
const TERMINAL_ESCAPE = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\)|[@-Z\\-_])/g;
const CONTROL_OR_BIDI = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/** For anything that a person is asked to approve: each character that would not show is spelled out. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `⟨U+${code.toString(16).toUpperCase().padStart(4, '0')}⟩`;
  });
}

/** For prose: terminal escapes, controls and bidi marks are dropped. */
export function plain(text: string): string {
  return text.replace(TERMINAL_ESCAPE, '').replace(CONTROL_OR_BIDI, '');
}

/** The first `length` UTF-16 units, or one fewer where that would split a character. */
export function head(text: string, length: number): string {
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? length - 1 : length);
}

export function clip(text: string, length: number): string {
  // Joining copies. A template would keep the whole of a huge text alive behind its first few words.
  return text.length <= length ? text : [head(text, length - 1), '…'].join('');
}

export function oneLine(text: string, length: number): string {
  return clip(plain(text).replace(/\s+/g, ' ').trim(), length);
}

/** A span of time in its largest unit: 5s, 12m, 3h, 2d. */
export function age(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)}h`;
  return `${Math.floor(seconds / 86_400)}d`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
