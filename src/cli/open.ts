import { limits } from '../protocol/limits.ts';
import { plain } from '../protocol/text.ts';
import { openInBrowser } from './browser.ts';
import { withDaemon } from './client.ts';
import { print, say, styled } from './output.ts';
import { offerSetup } from './setup.ts';

export function open(options: { open: boolean }): Promise<void> {
  return withDaemon(
    async ({ app, mirror: { machine } }) => {
      for (const problem of machine.problems) say(styled('yellow', plain(problem)));
      if (machine.problems.length === 0) await offerSetup();
      // One link each, since a link works once.
      if (options.open) openInBrowser(await app.fetch({ type: 'sign_in_link' }));
      const link = await app.fetch({ type: 'sign_in_link' });
      print({ deskUrl: machine.deskUrl, link }, () =>
        [
          `Flybridge is running. This link signs you in to its page, once, within ${limits.signInLinkMs / 60_000} minutes:`,
          `\n  ${styled('cyan', link)}\n`,
          'Open claude or codex in any terminal, as usual, and it shows there.',
        ].join('\n'),
      );
    },
    { start: true },
  );
}
