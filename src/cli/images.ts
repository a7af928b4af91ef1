import { readFileSync, statSync } from 'node:fs';
import type { Image } from '../protocol/app.ts';
import { limits } from '../protocol/limits.ts';

const SIGNATURES: [Image['mediaType'], RegExp][] = [
  ['image/png', /^89504e470d0a1a0a/],
  ['image/jpeg', /^ffd8ff/],
  ['image/gif', /^47494638/],
  ['image/webp', /^52494646.{8}57454250/],
];

export function readImages(files: string[] = []): Image[] {
  if (files.length > limits.images) throw new Error(`A message takes at most ${limits.images} images.`);
  return files.map((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new Error(`There is no file ${file}.`);
    if (stats.size > limits.imageBytes)
      throw new Error(`${file} is over ${limits.imageBytes / 2 ** 20} MiB. Shrink it.`);
    const bytes = readFileSync(file);
    const mediaType = SIGNATURES.find(([, signature]) => signature.test(bytes.toString('hex', 0, 12)))?.[0];
    if (!mediaType) throw new Error(`${file} is not a PNG, JPEG, GIF or WebP image.`);
    return { mediaType, base64: bytes.toString('base64') };
  });
}
