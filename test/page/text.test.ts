import { expect, test } from 'vitest';
import { countOf, textOf } from '../support/assertions.ts';
import { cards } from '../support/browser.ts';
import { edit, question, stage, useStage } from './stage.ts';

useStage();

const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script>';

test('hidden characters are spelled out and marked wherever an approval is asked', async () => {
  const hide = (word) => `${word}\u202e`;
  const session = stage.session();
  session.ask(hide('command') + MARKUP, { notes: [hide('note')], can: { allowForSession: hide('grant') } });
  session.ask(edit(hide('path'), `@@ -0,0 +1 @@\n+${hide('line')}\n`));
  session.ask({ kind: 'tool', name: hide('tool'), input: { key: hide('input') } });
  session.ask({ kind: 'plan', plan: `**bold** ${hide('plan')} \`${hide('code')}\`` });
  session.ask({ kind: 'question', questions: [question(hide('text'), [hide('label')], { header: hide('header') })] });
  const page = await stage.open();
  await countOf(cards(page).locator('.markdown strong')).toBe(1);
  const shown = await page.getByRole('main').textContent();
  for (const word of 'command note grant path line tool input plan code text label header'.split(' '))
    expect(shown).toContain(`${word}⟨U+202E⟩`);
  expect(shown).toContain(MARKUP);
  expect(shown).not.toContain('\u202e');
  expect(await page.locator('mark').count()).toBe(shown.split('⟨U+202E⟩').length - 1);
});

test('a message is Markdown, and never HTML, a remote image or an odd link', async () => {
  stage.session({
    status: 'done',
    lastMessage: `**bold** \u001b[31mred\u001b[0m ${MARKUP} ![pixel](https://example.com/p.png)
[run](javascript:alert(1)) [file](file:///etc/passwd) [near](/#sign-in=x) [example.org](https://example.com/a)`,
  });
  const page = await stage.open();
  const message = page.locator('.markdown');
  await textOf(message.locator('strong')).toBe('bold');
  await textOf(message).toContain(`bold red ${MARKUP} ![pixel](https://example.com/p.png)`);
  await textOf(message).toContain('example.org (example.com)');
  expect(await message.locator('img, script').count()).toBe(0);
  expect(await message.locator('a').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    'https://example.com/a',
  ]);
});

test('Markdown hides no part of a plan', async () => {
  const plans = [
    '[ref]: https://example.com "secret"',
    '[ref]: https://example.com\n[ref]: https://example.com/secret',
    '[//]: # (secret)',
    '[link](https://example.com "secret")',
    '[link](https://example.com/secret)',
    '![secret](https://example.com/a.png)',
    '<!-- secret -->',
    '<details>secret</details>',
    '```sh secret\nmake\n```',
    '```&#x202E;secret\nmake\n```',
    '| a |\n| - |\n| b | secret |',
    `${'> '.repeat(1500)}secret`,
  ];
  const session = stage.session();
  for (const plan of plans) session.ask({ kind: 'plan', plan });
  session.ask({ kind: 'plan', plan: '# Steps\n\n1. one\n7. seven &#x202E;\n\n- [x] done' });
  const page = await stage.open();
  await textOf(page.getByRole('listitem')).toMatch(/^1\.\s+one\s+7\.\s+seven .*done$/s);
  expect(await page.getByRole('main').textContent()).not.toContain('\u202e');
  const shown = await cards(page).locator('.markdown').allInnerTexts();
  expect(plans.filter((_, index) => !shown[index].includes('secret'))).toEqual([]);
});
