import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { limits } from '../../src/protocol/limits.ts';
import { gate } from '../support/model.ts';
import { until } from '../support/until.ts';

/** Until an agent has written the prompt down, there is nothing to resume. Its file begins with other rows. */
export const transcriptOf = (world, id) =>
  until(() =>
    world.find('..', '-name', `*${id.split(':')[1]}.jsonl`, '-exec', 'grep', '-l', '"role":"user"', '{}', '+'),
  );

/** What must hold, besides, for a session that Flybridge starts. */
export function startedContract(context, host) {
  const start = async (steps, ...flags) => {
    const { world } = context;
    const script = world.model.script(...steps);
    return { world, script, ...(await world.json('run', host.agent, script.prompt, ...flags)) };
  };
  const children = (world) => world.running(/--print|app-server$|^sleep 98/);

  test('a finished session survives a restart, and resumes with its history and effort', async () => {
    const { world, id, script } = await start([{ say: 'Remember the herring.' }]);
    await world.session(id, { status: 'done' });
    await world.json('effort', id, 'high');
    await world.stopDaemon('SIGKILL');
    await world.startDaemon();
    await world.session(id, {
      status: 'done',
      title: script.prompt,
      lastMessage: 'Remember the herring.',
      effort: 'high',
    });

    const next = world.model.script({ say: 'I do.' });
    await world.json('send', id, next.prompt);
    await world.session(id, { status: 'done', lastMessage: 'I do.' });
    expect(next.heard()).toContain('Remember the herring.');
    expect(host.effortOf(next.requests[0])).toBe('high');
    const activity = await world.app.fetch({ type: 'activity', sessionId: id });
    expect(activity.map(({ text }) => text)).toEqual([script.prompt, 'Remember the herring.', next.prompt, 'I do.']);
  });

  test.each(['SIGKILL', 'SIGTERM'])(
    'no child outlives a daemon ended by %s, and nothing stays "working"',
    async (signal) => {
      const { world, id } = await start([{ run: 'touch begun.txt; sleep 985' }]);
      await world.json('approve', (await world.request(id)).id);
      await until(() => world.running(/^sleep 985$/).length > 0);
      const waiting = await start([{ run: 'touch never.txt' }]);
      await world.request(waiting.id);
      await transcriptOf(world, waiting.id);

      await world.stopDaemon(signal);
      await expect.poll(() => children(world)).toEqual([]);
      await world.startDaemon();
      expect([id, waiting.id].map((each) => world.mirror.sessions.get(each).status)).toEqual(['stopped', 'stopped']);
      expect([world.mirror.requests.size, world.has('never.txt')]).toEqual([0, false]);

      await world.json('send', waiting.id, world.model.script({ say: 'Back again.' }).prompt);
      await world.session(waiting.id, { status: 'done', lastMessage: 'Back again.' });
      expect(world.has('never.txt')).toBe(false);
    },
  );

  test('an agent that is killed shows as failed, its request goes, and it can be resumed', async () => {
    const { world, id } = await start([{ run: 'touch orphaned.txt' }]);
    const request = await world.request(id);
    await transcriptOf(world, id);
    for (const { pid, command } of children(world)) if (!command.startsWith('/bin/sh')) process.kill(pid, 'SIGKILL');
    expect(await world.session(id, { status: 'error' })).toMatchObject({
      lastMessage: expect.stringContaining('ended unexpectedly'),
    });
    await world.gone(request.id);

    await world.json('send', id, world.model.script({ say: 'Recovered.' }).prompt);
    await world.session(id, { status: 'done', lastMessage: 'Recovered.' });
  });

  test('a session whose folder is gone says so, and takes no message', async () => {
    const { world } = context;
    const cwd = dirname(world.write('../doomed/file', ''));
    const { stdout } = await world.flybridge(['run', host.agent, world.model.script().prompt], { cwd });
    const { id } = await world.session(stdout.trim(), { status: 'done' });
    rmSync(cwd, { recursive: true });
    expect(await world.flybridge(['send', id, 'Hello'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('folder is gone'),
    });
  });

  test('simultaneous messages resume a session in one process, not in one each', async () => {
    const { world, id } = await start([]);
    await world.session(id, { status: 'done' });
    await world.stopDaemon();
    await world.startDaemon();

    const scripts = [1, 2, 3].map((turn) => world.model.script({ say: `Turn ${turn}.` }));
    await Promise.all(
      scripts.map(({ prompt }) => world.app.command({ type: 'send', sessionId: id, text: prompt, mode: 'queue' })),
    );
    await world.session(id, { status: 'done', lastMessage: 'Turn 3.' });
    expect(scripts.map(({ requests }) => requests.length)).toEqual([1, 1, 1]);
    await expect.poll(() => children(world).filter(({ command }) => command.startsWith('/bin/sh'))).toHaveLength(1);
  });

  test('a read-only session reads, and cannot write even with allow rules, nor after a resume', async () => {
    const undo = host.allowEverything(context.world);
    const attempts = (name) => host.writes(context.world.project, name);
    context.world.write('readme.txt', 'a kipper');
    try {
      const control = await start(attempts('control'));
      await control.world.session(control.id, { status: 'done' });
      expect(control.world.has('control')).toBe(true);

      const { world, id, script } = await start(
        [...attempts('forbidden'), host.read(`${control.world.project}/readme.txt`)],
        '--read-only',
      );
      expect((await world.session(id, { status: 'done' })).mode.label).toBe('Read-only');
      expect(script.heard()).toContain('a kipper');

      await world.stopDaemon();
      await world.startDaemon();
      const again = world.model.script(...attempts('forbidden-again'), { say: 'Tried.' });
      await world.json('send', id, again.prompt);
      await world.session(id, { status: 'done', lastMessage: 'Tried.' });
      expect(world.exec('ls', []).match(/^forbidden.*/gm)).toBeNull();
    } finally {
      undo();
    }
  });

  test('refuses to run more sessions at once than the limit, however fast they are asked for', async () => {
    const { world } = context;
    const command = () => ({
      type: 'start',
      agent: host.agent,
      cwd: world.project,
      text: world.model.script(gate()).prompt,
    });
    const outcomes = await Promise.all(
      Array.from({ length: limits.runningSessions + 2 }, () => world.app.command(command())),
    );
    expect(outcomes.filter(({ status }) => status === 'done')).toHaveLength(limits.runningSessions);
    expect(outcomes.at(-1).message).toContain('Stop one');
  });

  test('names the fix for an agent that is missing or signed out, and lists no session for it', async () => {
    const { world } = context;
    const before = world.sessions.length;
    try {
      for (const [env, fix] of [
        [{ PATH: '/nonexistent' }, /npm install -g/],
        [host.signedOut(world), /Sign in with: \w+ (auth )?login/],
      ]) {
        await world.stopDaemon();
        await world.startDaemon(env);
        expect(await world.flybridge(['run', host.agent, 'Hello'])).toMatchObject({
          code: 1,
          stderr: expect.stringMatching(fix),
        });
        expect(world.sessions).toHaveLength(before);
        await expect.poll(() => children(world)).toEqual([]);
      }
    } finally {
      await world.stopDaemon();
      await world.startDaemon();
    }
  });
}
