import { describe, expect } from 'vitest';
import { newId } from '../../src/system/ed25519.ts';
import { PlainBridge } from '../gateway/support/plain-bridge.ts';
import { button, cards, NARROW, press, screenFaults, WIDE } from '../support/browser.ts';
import { go, IPHONE, phoneTest, photo, standInForPushService, turnOnPush } from './handset.ts';

const test = phoneTest();

describe.each([
  ['wide', { ...WIDE, hasTouch: false, isMobile: false }],
  ['narrow', NARROW],
])('%s', (_, size) => {
  test.for(['light', 'dark'])(
    'every screen is accessible and fits: %s',
    async (colorScheme, { site, phone, blank }) => {
      const options = { ...size, colorScheme, reducedMotion: 'reduce' };
      const check = async (name, landmark) => {
        expect(await screenFaults(landmark), name).toEqual([]);
      };
      const { link } = await phone.ask('new_sign_in_code');
      const safari = await blank({ ...options, ...IPHONE });
      await safari.goto(link);
      await check('install', button(safari, 'Copy code'));
      const page = await blank(options);
      await standInForPushService(page, site.receiver);
      await page.goto(`${site.url}/#sign-in=wrong`);
      await check('sign-in', page.getByRole('alert'));
      await page.goto(link);
      await check('first-run', page.getByText('No machines yet'));

      const bridge = new PlainBridge(site.url);
      await bridge.beginPairing();
      await page.goto(bridge.pairing.pairUrl);
      await button(page, 'Pair').click({ trial: true });
      await check('pairing', page.getByRole('dialog'));
      await press(page, 'Pair');
      await page.getByText('Not yet connected').first().waitFor();
      await bridge.pairingStatus();
      await bridge.handshake();
      const projects = [bridge.project, { projectId: newId('proj'), displayName: 'documentation' }];
      await bridge.hello({ projects, sessions: [bridge.summary('working', { displayName: 'Tidy the parser' })] });
      const server = await phone.pair({ deviceName: 'build-server' });
      await server.connect([server.summary('working', { displayName: 'Release the new version' })]);
      await server.ask('$ git push origin main', { hints: { gitPush: true } });
      await server.wire.close();
      await check('machines', page.getByText('Offline for'));
      await page.getByRole('main').getByRole('link', { name: 'laptop' }).click();
      await check('machine', page.getByRole('radio'));

      await go(page, 'Start');
      await page.locator('[type=file]').setInputFiles(await photo(page));
      await check('start', page.getByRole('img', { name: 'photo.png' }));
      await bridge.ask('$ npm install');
      await go(page, 'Inbox');
      await press(cards(page, 'npm install'), 'Allow');
      await bridge.ack(await bridge.command());
      await bridge.tell('session.event', bridge.said('The packages are in. Now for **the tests**.'));
      await bridge.ask('$ npm test');
      await page.reload();
      await button(page, 'Allow').click({ trial: true });
      await check('inbox', page.getByText('Recently sent'));
      await page.locator('.session-row').first().click();
      await check('session', page.getByText('The packages are in'));

      await turnOnPush(page);
      await check('settings', button(page, 'Send a test'));
      await page.getByLabel('Name of the person').fill('A guest');
      await press(page, 'Invite');
      await check('invitation', page.getByRole('dialog'));
      await press(page, 'Close');
      await press(page, 'Remove');
      await check('confirm', page.getByRole('dialog'));
      await press(page, 'Cancel');
      await go(page, 'Inbox');
      await site.stop();
      await check('disconnected', button(page, 'Try now'));
    },
  );
});
