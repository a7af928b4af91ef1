import { appendFileSync, renameSync, statSync } from 'node:fs';
import { limits } from '../protocol/limits.ts';
import { clip, plain } from '../protocol/text.ts';

const LINES_A_SECOND = 50;

/** The daemon's own log: to standard error and to a file, of which one older generation is kept. */
export function diagnosticLog(path: string): (message: string) => void {
  let second = 0;
  let lines = 0;
  return (message) => {
    const now = Math.floor(Date.now() / 1000);
    lines = now === second ? lines + 1 : 1;
    second = now;
    if (lines > LINES_A_SECOND) return;
    const text = lines === LINES_A_SECOND ? 'Further messages in this second are left out.' : message;
    const line = `${new Date().toISOString()} ${plain(clip(text, 4000)).replaceAll('\n', '\n  ')}\n`;
    process.stderr.write(line);
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (size > limits.diagnosticLogBytes) renameSync(path, `${path}.1`);
      appendFileSync(path, line, { mode: 0o600 });
    } catch {
      // There is nowhere left to say that the log cannot be written.
    }
  };
}
