import { commandNotes, fitPreview } from '../core/preview.ts';
import type { Request } from '../core/request.ts';
import { device } from '../protocol/device.ts';
import { visible } from '../protocol/text.ts';
import type { Scrubber } from './scrub.ts';

/** Of a very long input, only this much of each end is scrubbed, since the middle will be cut anyway. */
const END_CHARS = 20_000;

/** A request as a gateway may see it. Protocol v1 has no field but the preview, so the notes go in there too. */
export function remotePreview(
  { summary, ask, session }: Request,
  scrubber: Scrubber,
): { preview: string; previewWasCut: boolean } {
  const { cwd } = session.facts;
  const { action } = ask;
  const text = [
    summary,
    ...(action.kind === 'command' ? commandNotes(action, cwd) : []).map((note) => `(${note})`),
  ].join('\n');
  const tooLong = text.length > 2 * END_CHARS;
  const ends = tooLong ? [text.slice(0, END_CHARS), text.slice(-END_CHARS)] : [text];
  const fitted = fitPreview(
    ends.map((end) => scrubber.whole(end, cwd)).join(' '.repeat(device.previewChars)),
    text.length,
  );

  // The agent's own reasons are worth having, but never worth cutting the command for.
  const reasons = (ask.notes ?? [])
    .map((note) => `\n(${visible(scrubber.prose(note, device.previewChars, cwd).replaceAll('\n', ' '))})`)
    .join('');
  return fitted.preview.length + reasons.length <= device.previewChars
    ? { ...fitted, preview: fitted.preview + reasons }
    : fitted;
}
