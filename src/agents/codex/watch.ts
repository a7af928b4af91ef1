import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AgentContext } from '../../core/agent.ts';
import { messageOf } from '../../protocol/text.ts';
import { findProgram } from '../../system/children.ts';
import { watchPath } from '../../system/watch.ts';
import { NOT_INSTALLED, sharedSocket } from './host.ts';

/** A socket can appear a moment before it listens, and a server that restarts can reuse its path. */
const RETRIES_MS = [100, 300, 1000, 3000, 10_000];
const WAITING =
  'Terminals show by themselves. One started with --no-daemon or -c stays outside Codex’s shared server, and cannot be seen.';

/** Joins Codex's shared server whenever there is one. We never start or stop it. */
export function watchTerminals(context: AgentContext): () => void {
  const socket = sharedSocket();
  const stopped = new AbortController();
  let joined = false;
  let retry: NodeJS.Timeout | undefined;

  const join = async (attempt: number): Promise<void> => {
    clearTimeout(retry);
    if (joined || stopped.signal.aborted || !existsSync(socket)) return;
    joined = true;
    let next = attempt;
    try {
      const { followSharedServer } = await import('./shared-server.ts');
      await followSharedServer(context, socket, stopped.signal, (version) => {
        next = 0;
        context.setCard({ state: 'connected', diagnostic: WAITING, version });
      });
    } catch (error) {
      context.warn(`cannot use its shared server: ${messageOf(error)}`);
      context.setCard({ state: 'incompatible', diagnostic: `Its server cannot be used: ${messageOf(error)}` });
      next = attempt;
    }
    joined = false;
    const delay = RETRIES_MS[next];
    if (delay !== undefined && !stopped.signal.aborted) retry = setTimeout(() => join(next + 1), delay);
  };

  // Watched all the same: it may be installed later, or lie on another PATH.
  if (findProgram('codex')) context.setCard({ state: 'connected', diagnostic: WAITING });
  else context.setCard({ state: 'limited', diagnostic: NOT_INSTALLED });
  const stopWatching = watchPath(dirname(socket), () => void join(0));
  void join(0);
  return () => {
    stopWatching();
    clearTimeout(retry);
    stopped.abort();
  };
}
