import type { Image } from '../protocol/app.ts';

type ImageType = Image['mediaType'] | 'image/heic';

const SIGNATURES: [ImageType, RegExp][] = [
  // biome-ignore lint/suspicious/noControlCharactersInRegex: PNG's own signature
  ['image/png', /^\x89PNG\r\n\x1a\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8/],
  ['image/webp', /^RIFF.{4}WEBP/s],
  ['image/heic', /^.{4}ftyp(hei[cxms]|hev[cx]|mif1|msf1|avif)/s],
];

/** By its leading bytes, whatever it is called. */
export function imageTypeOf(bytes: Buffer): ImageType | undefined {
  const start = bytes.toString('latin1', 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}
