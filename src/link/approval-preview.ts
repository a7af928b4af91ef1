import { fitPreview } from '../core/preview.ts';
import type { Request } from '../core/request.ts';
import { device } from '../protocol/device.ts';
import { masksLines, type Scrubber } from './scrub.ts';

/** Of a very long input, only this much of each end is scrubbed, since the middle will be cut anyway. */
const END_CHARS = 20_000;

/** A request as a gateway may see it. Protocol v1 has no field but the preview, so the notes go in there too. */
export function remotePreview(
  { summary, detail, notes, session, ask }: Request,
  scrubber: Scrubber,
): { preview: string; hidesPart: boolean } {
  // A plan's summary is only its first line, and a gateway cannot fetch the rest.
  const subject = ask.action.kind === 'plan' ? `Plan:\n${detail}` : summary;
  const text = [subject, ...notes.map((note) => `(${note.replaceAll('\n', ' ')})`)].join('\n');
  const ends = text.length > 2 * END_CHARS ? [text.slice(0, END_CHARS), text.slice(-END_CHARS)] : [text];
  const scrubbed = ends.map((end) => scrubber.whole(end, session.facts.cwd)).join(' '.repeat(device.previewChars));
  const { preview, previewWasCut } = fitPreview(scrubbed, text.length);
  return { preview, hidesPart: previewWasCut || masksLines(scrubbed) };
}
