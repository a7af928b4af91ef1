import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves with the first truthy result of `look`. The deadline is for a hang, and never a measure of speed. */
export async function until(look, describe = () => String(look), milliseconds = 40_000) {
  const deadline = Date.now() + milliseconds;
  for (;;) {
    const found = await look();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${describe()}`);
    await sleep(20);
  }
}
