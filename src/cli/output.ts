import { plain } from '../protocol/text.ts';
import type { Outcome } from '../protocol/views.ts';

// Read from the arguments and not handed over by the parser, because this module is in more than one bundle.
const json = process.argv.find((argument) => argument === '--json' || argument === '--') === '--json';

export function wantsJson(): boolean {
  return json;
}

export function canAsk(): boolean {
  return !json && process.stdin.isTTY === true && process.stdout.isTTY === true;
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, cyan: 36 } as const;
export type Style = keyof typeof CODES;

export function styled(style: Style | undefined, text: string): string {
  const colours = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return style && colours ? `\u001b[${CODES[style]}m${text}\u001b[0m` : text;
}

// A closed pipe, as in `flybridge log | head`, is the reader's choice and no failure.
process.stdout.on('error', () => {});

/** JSON escapes most controls itself. These are the rest of what a terminal would act on. */
function encode(document: unknown): string {
  return JSON.stringify(document).replace(
    /[\u007f-\u009f\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A command's result, in whichever form was asked for. */
export function print(document: unknown, text: () => string): void {
  process.stdout.write(`${json ? encode(document) : text()}\n`);
}

/** Words for a person, on the way to the result. */
export function say(text: string): void {
  if (!json) process.stdout.write(`${text}\n`);
}

export function fail(message: string, fields: object = {}, exitCode = 1): void {
  if (json) process.stdout.write(`${encode({ ...fields, error: message })}\n`);
  process.stderr.write(`flybridge: ${plain(message)}\n`);
  process.exitCode = exitCode;
}

/** Exit status 2 tells a script that the command may have taken effect, so it must not simply try again. */
export function report(outcome: Outcome, fields: object = {}, text = outcome.message): void {
  if (outcome.status === 'done') print({ ...fields, ...outcome }, () => plain(text));
  else fail(outcome.message, { ...fields, ...outcome }, outcome.status === 'unknown' ? 2 : 1);
}

export async function confirm(question: string, byDefault: boolean): Promise<boolean> {
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  try {
    const reply = (await terminal.question(`${question} ${byDefault ? '[Y/n]' : '[y/N]'} `)).trim();
    return reply === '' ? byDefault : /^y(es)?$/i.test(reply);
  } finally {
    terminal.close();
  }
}
