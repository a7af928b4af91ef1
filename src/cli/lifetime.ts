import { limits } from '../protocol/limits.ts';

/** Resolves when the process is asked to end, after which it has a limited time to tidy up. */
export async function untilTerminated(): Promise<void> {
  await new Promise((resolve) => {
    // Not `once`: the library that saves files raises each signal again, which would end us before we are done.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  setTimeout(() => process.exit(1), limits.shutdownMs).unref();
}

export function untilInputEnds(): Promise<void> {
  return new Promise((resolve) => process.stdin.on('end', resolve).resume());
}
