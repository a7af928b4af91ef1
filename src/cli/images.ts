import { readFileSync, statSync } from 'node:fs';
import type { Image } from '../protocol/app.ts';
import { limits } from '../protocol/limits.ts';
import { imageTypeOf } from '../system/image-type.ts';

export function readImages(files: string[] = []): Image[] {
  if (files.length > limits.images) throw new Error(`A message takes at most ${limits.images} images.`);
  return files.map((file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new Error(`There is no file ${file}.`);
    if (stats.size > limits.imageBytes)
      throw new Error(`${file} is over ${limits.imageBytes / 2 ** 20} MiB. Shrink it.`);
    const bytes = readFileSync(file);
    const mediaType = imageTypeOf(bytes);
    if (!mediaType || mediaType === 'image/heic') throw new Error(`${file} is not a PNG, JPEG, GIF or WebP image.`);
    return { mediaType, base64: bytes.toString('base64') };
  });
}
