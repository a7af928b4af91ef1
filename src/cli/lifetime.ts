/** Resolves when the process is asked to end. A second signal ends it at once. */
export function untilTerminated({ exitWithParent = false } = {}): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve());
    if (exitWithParent) process.stdin.on('end', resolve).resume();
  });
}
