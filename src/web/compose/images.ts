import type { Image } from '../../protocol/app.ts';
import { limits } from '../../protocol/limits.ts';

export const IMAGE_TYPES: Image['mediaType'][] = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** Why a file cannot join the images that a message already has. */
export function objectionTo({ name, type, size }: File, held: number): string | undefined {
  if (!IMAGE_TYPES.some((each) => each === type)) return `${name} is not a PNG, JPEG, GIF or WebP image.`;
  if (size === 0) return `${name} is empty.`;
  if (size > limits.imageBytes) return `${name} is larger than ${limits.imageBytes / 2 ** 20} MiB.`;
  if (held >= limits.images) return `${name} was left out: a message takes ${limits.images} images at most.`;
  return undefined;
}

export function encode(file: File): Promise<Image> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const url = String(reader.result);
      resolve({ mediaType: file.type as Image['mediaType'], base64: url.slice(url.indexOf(',') + 1) });
    };
    reader.onerror = () => reject(new Error(`${file.name} can no longer be read. Remove it and attach it again.`));
    reader.readAsDataURL(file);
  });
}
