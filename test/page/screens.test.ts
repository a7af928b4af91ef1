import { describe, expect, test } from 'vitest';
import { button, cards, NARROW, press, screenFaults, WIDE } from '../support/browser.ts';
import { BusClient } from '../support/bus-client.ts';
import { edit, longDiff, question, stage, TIER_C, useStage } from './stage.ts';

useStage();

const PLAN = `# Add search

1. Build an index with \`lunr\` at **build time**.
2. Load it when the field is focused.
   - [ ] Keep it under 100 kB

| Part | Size |
| --- | --: |
| Index | 90 kB |

See [the guide](https://example.com/guide).`;

function fillInbox() {
  const nothing = async () => {};
  const controls = { send: nothing, steer: nothing, stop: nothing, setEffort: nothing, takesImages: true };
  const facts = { effort: 'medium', efforts: ['low', 'medium', 'high'], mode: { label: 'Auto', asks: false } };
  const busy = stage.session({ controls, ...facts, limitation: 'Its terminal takes no plan approvals from here.' });
  busy.say('Tidy the parser, and keep its tests green.', 'user');
  busy.say('Read src/parser.ts', 'tool');
  busy.say('$ npm test', 'tool');
  busy.say('The model is overloaded.', 'error');
  busy.say(
    'Two things stand out:\n\n- `parse` is **recursive**\n- errors lose their line\n\n```ts\nparse(source);\n```',
  );
  busy.ask('npm install && cat notes\u202e.txt', { can: { allowForSession: 'npm install:*' }, subagent: 'Explore' });
  const other = stage.session({ title: 'Release the new version', mode: { label: 'Asks', asks: true } });
  other.ask(TIER_C, { notes: ['The branch was rebased.'] });
  other.ask(edit('src/a.ts', '@@ -1,2 +1,2 @@\n keep\n-old\n+new\n'));
  other.ask(longDiff(400));
  other.ask({ kind: 'tool', name: 'WebFetch', input: { url: 'https://example.com' } }, { key: 'tool' });
  other.report({ type: 'out_of_reach', key: 'tool', why: 'Only its terminal can answer this now.' });
  other.ask({ kind: 'plan', plan: PLAN });
  other.ask({ kind: 'question', questions: [question('Which parts?', ['Lexer', 'Parser'], { multiple: true })] });
  stage.session({ status: 'done', title: 'Speed up the import', lastMessage: 'It commits **once a row**.' });
  stage.session({ status: 'error', title: 'Upgrade the runner', lastMessage: 'The usage limit was reached.' });
}

describe.each([
  ['wide', WIDE],
  ['narrow', NARROW],
])('%s', (_, size) => {
  test.each(['light', 'dark'])('every screen is accessible and fits: %s', async (colorScheme) => {
    const page = await stage.blankPage({ ...size, colorScheme, reducedMotion: 'reduce' });
    const check = async (name, landmark) => {
      expect(await screenFaults(landmark), name).toEqual([]);
    };
    const go = (name) => page.getByRole('navigation').getByRole('link', { name }).click();

    await page.goto(stage.daemon.deskUrl);
    await check('signed-out', page.getByText('Sign in from your terminal'));
    stage.configure('[adapters.claude]\nenabled = false\n');
    await page.goto(stage.daemon.signInLink());
    await check('first-run', button(page, 'Connect Claude Code'));
    await press(page, 'Connect Claude Code');
    await check('connect', page.getByText('Install the plugin'));
    await press(page, 'Connect');
    await page.getByText('No sessions yet').waitFor();
    await go('Log');
    await check('log', page.getByRole('listitem'));

    fillInbox();
    const adapter = await BusClient.adapter(stage.home.socket, 'editor');
    adapter.status('editor:1', 'thinking', { title: 'Rename the settings' });
    await go('Agents');
    await check('agents', button(page, 'Turn off'));
    await go('Projects');
    await check('projects', button(page, 'Register'));
    await go('Start');
    await check('start', page.getByLabel('Folder'));
    await go('Inbox');
    await button(cards(page).first(), 'Allow').click({ trial: true });
    await check('inbox', page.getByRole('table'));
    await page.keyboard.press('?');
    await check('shortcuts', page.getByRole('dialog'));
    await page.keyboard.press('Escape');
    await press(page, 'Show all');
    await press(cards(page, 'src/a.ts'), 'Deny with a note');
    await check('opened', page.getByLabel('The whole diff'));
    await page.getByRole('link', { name: 'Tidy the parser' }).first().click();
    await page.getByLabel('Message', { exact: true }).fill('Then update the changelog');
    await press(page, 'Queue');
    await check('session', page.getByLabel('Queued messages'));
    await go('Inbox');
    await stage.stop();
    await check('disconnected', button(page, 'Try now'));
  });
});
