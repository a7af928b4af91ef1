import { expect, test } from 'vitest';
import { gate } from '../support/model.ts';
import { until } from '../support/until.ts';
import { begin } from './hosts.ts';

/** What must hold, besides, for a session in the user's own terminal. */
export function terminalContract(context, host) {
  const start = async (...steps) => {
    const { world } = context;
    return { world, ...(await begin(world, host, 'terminal', world.model.script(...steps))) };
  };

  test("an answer from Flybridge closes the terminal's dialog", async () => {
    const { world, id, terminal } = await start({ run: 'touch closed.txt' });
    await terminal.shows(host.dialog);
    await world.json('approve', (await world.request(id)).id);
    await terminal.stopsShowing(host.dialog);
    await expect.poll(() => world.has('closed.txt')).toBe(true);
  });

  test('a yes in the terminal takes the request away while the command still runs, and is logged', async () => {
    const { world, id, terminal } = await start({ run: 'touch local.txt; sleep 986' });
    const request = await world.request(id);
    await terminal.answer(host.dialog, 'Enter');
    await world.gone(request.id);
    await world.session(id, { status: 'working' });
    await until(() => world.running(/^sleep 986$/).length > 0);
    expect((await world.json('log')).entries.filter(({ requestId }) => requestId === request.id)).toMatchObject([
      { door: 'terminal', action: 'allow' },
    ]);
  });

  test('Esc at the dialog leaves nothing waiting and nothing working', async () => {
    const { world, id, terminal } = await start({ run: 'touch escaped.txt' });
    const request = await world.request(id);
    await terminal.answer(host.dialog, 'Escape');
    await world.session(id, { status: 'stopped' });
    expect([world.requestsOf(id), world.has('escaped.txt')]).toEqual([[], false]);
    expect((await world.json('log')).entries.filter(({ requestId }) => requestId === request.id)).toMatchObject([
      { door: 'terminal', action: 'deny' },
    ]);
  });

  test('Esc while the model thinks ends "working"', async () => {
    const thinking = gate();
    const { world, id, terminal } = await start({ run: 'ls', unasked: true }, thinking);
    await thinking.reached;
    await world.session(id, { status: 'working' });
    terminal.press('Escape');
    expect(await world.session(id, { status: 'stopped' })).toMatchObject({ unseen: false, can: { stop: false } });
  });

  test('a message from Flybridge leaves a half-typed draft alone', async () => {
    const { world, id, terminal } = await start({ say: 'Ready.' });
    await world.session(id, { status: 'done' });
    await terminal.type('half a thought');
    await world.json('send', id, world.model.script({ say: 'Heard you.' }).prompt);
    await terminal.shows(/Heard you\./);
    expect(terminal.screen()).toContain('half a thought');
  });

  test.each(['SIGKILL', 'SIGTERM'])(
    'after %s and a restart, a waiting request keeps its id and can be answered',
    async (signal) => {
      const { world, id } = await start({ run: `touch ${signal}.txt` });
      const request = await world.request(id);
      await world.stopDaemon(signal);
      await world.startDaemon();

      expect(await world.request(id)).toMatchObject({
        id: request.id,
        createdAt: request.createdAt,
        preview: request.preview,
      });
      await world.json('approve', request.id);
      await world.session(id, { status: 'done' });
      expect(world.has(`${signal}.txt`)).toBe(true);
    },
  );

  test('a request that was answered while the daemon was down does not come back', async () => {
    const { world, id, terminal } = await start({ run: 'touch earlier.txt' }, { run: 'touch later.txt' });
    const earlier = await world.request(id);
    await world.stopDaemon('SIGKILL');
    await terminal.answer(/(\$|^) touch earlier\.txt\n.*Yes/ms, 'Enter');
    await terminal.shows(/touch later\.txt.*Yes/s);
    await world.startDaemon();

    await world.request(id);
    expect(world.requestsOf(id).map((request) => request.id)).not.toContain(earlier.id);
    expect(world.has('later.txt')).toBe(false);
  });

  test('a finished turn that was seen stays seen over a restart, and a queued message is sent once', async () => {
    const slow = gate();
    const { world, id } = await start(slow);
    await slow.reached;
    await world.session(id, { status: 'working' });
    const queued = world.model.script({ say: 'From the queue.' });
    await world.json('send', id, queued.prompt, '--queue');
    await world.stopDaemon('SIGKILL');
    slow.open();
    await world.startDaemon();
    const { statusSince } = await world.session(id, { status: 'done', lastMessage: 'From the queue.', unseen: true });
    await world.app.command({ type: 'seen', sessionId: id, statusSince });

    await world.stopDaemon('SIGKILL');
    await world.startDaemon();
    await until(() => world.mirror.sessions.get(id)?.can.send);
    await world.session(id, { status: 'done', lastMessage: 'From the queue.', unseen: false });
    expect(queued.requests).toHaveLength(1);
  });

  test.each(['stopped', 'hung'])(
    'with the daemon %s, the terminal works as ever and says nothing of it',
    async (how) => {
      const { world, id, terminal } = await start({ say: 'Ready.' });
      await world.session(id, { status: 'done' });
      if (how === 'hung') world.daemon.child.kill('SIGSTOP');
      else await world.stopDaemon('SIGKILL');
      try {
        await terminal.submit(world.model.script({ run: `touch ${how}.txt` }, { say: 'Managed alone.' }).prompt);
        await terminal.answer(host.dialog, 'Enter');
        await terminal.shows(/Managed alone\./);
        expect(world.has(`${how}.txt`)).toBe(true);
        expect(terminal.screen()).not.toMatch(/flybridge|hook|error/i);
      } finally {
        await world.stopDaemon('SIGKILL');
        await world.startDaemon();
      }
    },
  );
}
