import { expect, test } from 'vitest';
import { Rig } from '../../test/support/core-rig.ts';
import { Core } from './core.ts';

test('a request that is withdrawn while the classifier loads is not left waiting, and the next one is rated', async () => {
  const { board } = new Core((await Rig.start()).core.ports, []);
  const session = board.open({ id: 'fake:1', agent: 'fake', app: 'Fake', origin: 'terminal' }, {});
  const ask = (key, command) =>
    session.report({ type: 'asked', ask: { key, action: { kind: 'command', command }, can: {} } });
  session.report({ type: 'state', status: 'working' });
  ask('first', 'npm test');
  session.report({ type: 'settled', key: 'first' });
  ask('second', 'git push');

  const waiting = () => [...board.requests.values()].map(({ preview, rating }) => [preview, rating.hints.gitPush]);
  await expect.poll(waiting).toEqual([['$ git push', true]]);
});
