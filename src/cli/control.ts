import type { CommandInput } from '../protocol/app.ts';
import { withDaemon } from './client.ts';
import { findSession } from './ids.ts';
import { readImages } from './images.ts';
import { report } from './output.ts';

function control(typedId: string, commandFor: (sessionId: string) => CommandInput): Promise<void> {
  return withDaemon(async ({ app, mirror }) => {
    const { id } = findSession(mirror, typedId);
    report(await app.command(commandFor(id)), { id });
  });
}

export function send(
  id: string,
  text: string,
  options: { steer?: boolean; queue?: boolean; image?: string[] },
): Promise<void> {
  const images = readImages(options.image);
  const mode = options.steer ? 'steer' : options.queue ? 'queue' : 'auto';
  return control(id, (sessionId) => ({ type: 'send', sessionId, text, images, mode }));
}

export function stop(id: string): Promise<void> {
  return control(id, (sessionId) => ({ type: 'stop', sessionId }));
}

export function effort(id: string, to: string): Promise<void> {
  return control(id, (sessionId) => ({ type: 'effort', sessionId, to }));
}
