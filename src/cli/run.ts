import { plain } from '../protocol/text.ts';
import { withDaemon } from './client.ts';
import { readImages } from './images.ts';
import { report, wantsJson } from './output.ts';

export function run(
  agent: string,
  text: string,
  options: { readOnly?: boolean; plan?: boolean; worktree?: boolean; image?: string[] },
): Promise<void> {
  const images = readImages(options.image);
  const mode = options.readOnly ? 'read_only' : options.plan ? 'plan' : 'normal';
  return withDaemon(
    async ({ app }) => {
      const outcome = await app.command({
        type: 'start',
        agent,
        cwd: process.cwd(),
        text,
        images,
        mode,
        worktree: options.worktree,
      });
      if (outcome.worktree && !wantsJson()) process.stderr.write(`${plain(outcome.message)}\n`);
      report(outcome, { id: outcome.sessionId }, outcome.sessionId);
    },
    { start: true },
  );
}
