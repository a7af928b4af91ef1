import type { Duplex } from 'node:stream';

/** All that a stranger may make us read. */
const STRANGER_BYTES = 4096;

/** Bounds the time and the bytes of a socket that has not said who it is. Returns the function that lifts both. */
export function limitStranger(stream: Duplex, waitMs: number, expel: () => void): () => void {
  let bytes = 0;
  let admitted = false;
  const deadline = setTimeout(expel, waitMs);
  const meter = (chunk: Buffer): void => {
    bytes += chunk.length;
    // The chunk that got it admitted still comes here.
    if (!admitted && bytes > STRANGER_BYTES) stream.destroy();
  };
  const admit = (): void => {
    admitted = true;
    clearTimeout(deadline);
    stream.off('data', meter).off('close', admit);
  };
  stream.on('data', meter).on('close', admit);
  return admit;
}
