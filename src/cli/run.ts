import { withDaemon } from './client.ts';
import { readImages } from './images.ts';
import { report } from './output.ts';

export function run(
  agent: string,
  text: string,
  options: { readOnly?: boolean; plan?: boolean; image?: string[] },
): Promise<void> {
  const images = readImages(options.image);
  const mode = options.readOnly ? 'read_only' : options.plan ? 'plan' : 'normal';
  return withDaemon(
    async ({ app }) => {
      const outcome = await app.command({ type: 'start', agent, cwd: process.cwd(), text, images, mode });
      report(outcome, { id: outcome.sessionId }, outcome.sessionId);
    },
    { start: true },
  );
}
