// What must hold for every way of running an agent. Each route's test file runs this against the real program.
import { expect, test } from 'vitest';
import { gate } from '../support/model.ts';
import { until } from '../support/until.ts';
import { begin, claude, codex } from './hosts.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

export function contract(context, host, origin) {
  const start = async (steps, options) => {
    const { world } = context;
    const script = world.model.script(...steps);
    return { world, script, ...(await begin(world, host, origin, script, options)) };
  };

  test('shows its state, title, branch, mode and last message', async () => {
    const reply = gate({ say: 'All **good**.' });
    const { world, id, script } = await start([reply]);
    await reply.reached;
    await world.session(id, { status: 'working', unseen: false });

    reply.open();
    await world.session(id, { status: 'done', unseen: true, lastMessage: 'All **good**.' });
    const { sessions } = await world.json('status');
    expect(sessions.filter(({ title }) => title === script.prompt)).toMatchObject([
      {
        id,
        state: 'done',
        origin,
        agent: host.agent,
        workspace: { name: 'project', branch: 'main' },
        mode: { asks: true },
        effort: 'medium',
      },
    ]);
    await expect
      .poll(() => world.app.fetch({ type: 'activity', sessionId: id }))
      .toMatchObject([
        { kind: 'user', text: script.prompt },
        { kind: 'agent', text: 'All **good**.' },
      ]);
  });

  test('runs a command only once it is approved, and takes no second answer', async () => {
    const { world, id } = await start([{ run: 'touch approved.txt' }]);
    const request = await world.request(id);
    expect(request).toMatchObject({ kind: 'command', preview: expect.stringContaining('touch approved.txt') });
    expect(world.mirror.sessions.get(id).status).toBe('waiting');
    expect(world.has('approved.txt')).toBe(false);

    const answers = ['allow', 'deny'].map((decision) =>
      world.app.command({ type: 'answer', requestId: request.id, answer: { decision } }),
    );
    expect(await Promise.all(answers)).toMatchObject([{ status: 'done' }, { status: 'failed' }]);
    await world.session(id, { status: 'done' });
    expect(world.has('approved.txt')).toBe(true);
    expect(world.requestsOf(id)).toEqual([]);
  });

  test('denies with a note that the model reads', async () => {
    const { world, id, script } = await start([{ run: 'touch denied.txt' }]);
    await world.json('deny', (await world.request(id)).id, '--note', 'Use the other folder');
    await world.session(id, { status: 'done' });
    expect(world.has('denied.txt')).toBe(false);
    expect(script.heard()).toContain('Use the other folder');
  });

  test('gives each of several prompts its own answer', async () => {
    const { world, id } = await start([[{ run: 'touch first.txt' }, { run: 'touch second.txt' }]]);
    const seen = [];
    while (seen.length < 2) {
      const request = await world.request(id, (each) => !seen.includes(each.id));
      seen.push(request.id);
      await world.json(request.preview.includes('first.txt') ? 'deny' : 'approve', request.id);
    }
    await world.session(id, { status: 'done' });
    expect([world.has('first.txt'), world.has('second.txt')]).toEqual([false, true]);
  });

  test('shows an edit as a diff, and allows the like for the session without saving a rule', async () => {
    // Codex asks only about files that its sandbox protects.
    const file = context.world.write(host === codex ? '.codex/notes.txt' : 'notes.txt', 'one\ntwo\nthree\n');
    const { world, id } = await start([...host.edit(file, 'two', 'TWO $&'), ...host.edit(file, 'three', 'THREE')]);
    const request = await world.request(id);
    expect(request).toMatchObject({ kind: 'edit', can: { allowForSession: expect.any(String) } });
    expect(request.detail).toContain('\n one\n-two\n+TWO $&\n three\n');

    await world.json('approve', request.id, '--session');
    await world.session(id, { status: 'done' });
    expect(world.read(file)).toBe('one\nTWO $&\nTHREE\n');
    expect(world.has('.claude/settings.local.json')).toBe(false);
  });

  test('answers a multiple-choice question', async () => {
    const { world, id, script } = await start([host.question('Which colour?', ['Teal', 'Ochre'])], { plan: true });
    const request = await world.request(id);
    expect(request.questions).toMatchObject([
      { text: 'Which colour?', options: [{ label: 'Teal' }, { label: 'Ochre' }] },
    ]);
    expect((await world.flybridge(['approve', request.id])).code).toBe(1);

    await world.json('answer', request.id, '2');
    await world.session(id, { status: 'done' });
    expect(script.heard()).toMatch(/(=|answers\\":\[)\\"Ochre/);
  });

  test('approves a plan, which ends plan mode', async () => {
    const { world, id, script } = await start([...host.plan('# Tidy up\n\n- Sort the imports'), { say: 'Built it.' }], {
      plan: true,
    });
    const request = await world.request(id);
    expect(request).toMatchObject({ kind: 'plan', detail: expect.stringContaining('- Sort the imports') });
    expect(world.mirror.sessions.get(id).mode.label).toBe('Plan');

    await world.json('approve', request.id);
    const session = await world.session(id, { status: 'done', lastMessage: 'Built it.' });
    expect(session.mode.label).not.toBe('Plan');
    expect(script.steps).toEqual([]);
  });

  test('sends a plan back with a note, and stays in plan mode', async () => {
    const { world, id, script } = await start([...host.plan('# Rewrite it all'), { say: 'Thinking again.' }], {
      plan: true,
    });
    await world.json('deny', (await world.request(id)).id, '--note', 'Too much');
    const session = await world.session(id, { status: 'done', lastMessage: 'Thinking again.' });
    expect(session.mode.label).toBe('Plan');
    expect(script.heard()).toContain('Too much');
  });

  test('takes a follow-up, a steer and a queued message, each at its time', async () => {
    const { world, id, script } = await start([{ say: 'First.' }]);
    await world.session(id, { status: 'done', lastMessage: 'First.' });

    const working = gate({ run: 'ls', unasked: true });
    const followUp = world.model.script(working, { say: 'Second.' });
    expect(await world.json('send', id, followUp.prompt)).toMatchObject({ delivered: 'new_turn' });
    await working.reached;
    await world.session(id, { status: 'working' });

    const queued = world.model.script({ say: 'Third.' });
    expect(await world.json('send', id, queued.prompt, '--queue')).toMatchObject({ delivered: 'queued' });
    expect(await world.json('send', id, 'Mind the gap', '--steer')).toMatchObject({ delivered: 'steered' });
    working.open();

    await world.session(id, { status: 'done', lastMessage: 'Third.', queued: [] });
    expect(followUp.heard()).toContain('Mind the gap');
    expect(followUp.heard()).not.toContain(queued.prompt);
    expect(queued.requests).toHaveLength(1);
    const said = async () =>
      (await world.app.fetch({ type: 'activity', sessionId: id })).flatMap(({ kind, text }) =>
        kind === 'user' ? text : [],
      );
    await expect.poll(said).toEqual([script.prompt, followUp.prompt, 'Mind the gap', queued.prompt]);
  });

  test('passes on an image, or says that the route cannot', async () => {
    const { world, id } = await start([]);
    const { can } = await world.session(id, { status: 'done' });
    const look = world.model.script({ say: 'A red dot.' });
    const sent = await world.flybridge([
      'send',
      id,
      look.prompt,
      '--image',
      world.write('dot.png', Buffer.from(PNG, 'base64')),
    ]);

    expect(can.images).toBe(!(host === claude && origin === 'terminal'));
    if (can.images) {
      await world.session(id, { lastMessage: 'A red dot.' });
      expect(look.heard()).toMatch(/"type":"(input_)?image"/);
    } else {
      expect(sent).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot take images') });
    }
  });

  test("turns effort up and down, and leaves the user's default alone", async () => {
    const { world, id } = await start([]);
    await world.session(id, { status: 'done', effort: 'medium' });
    const saved = () => (world.has(host.settingsFile) ? world.read(host.settingsFile) : '');

    for (const [steps, level] of [
      [['up'], 'high'],
      [['down', 'down'], 'low'],
    ]) {
      for (const step of steps) await world.json('effort', id, step);
      const next = world.model.script({ say: `At ${level}.` });
      await world.json('send', id, next.prompt);
      await world.session(id, { status: 'done', lastMessage: `At ${level}.`, effort: level });
      expect(host.effortOf(next.requests[0])).toBe(level);
    }
    expect(saved()).not.toMatch(/effort/i);
  });

  test('stop ends the turn, kills its command and drops the queue', async () => {
    const { world, id } = await start([{ run: 'touch started.txt; sleep 987; touch survived.txt' }]);
    await world.json('approve', (await world.request(id)).id);
    await until(() => world.running(/^sleep 987$/).length > 0);
    const queued = world.model.script();
    await world.json('send', id, queued.prompt, '--queue');

    await world.json('stop', id);
    await world.session(id, { status: 'stopped', queued: [] });
    await until(() => world.running(/^sleep 987$/).length === 0);
    expect((await world.json('status')).sessions.find((session) => session.id === id).state).toBe('idle');
    expect([world.has('survived.txt'), queued.requests.length]).toEqual([false, 0]);
  });

  test('stop right after a message ends the turn that it began', async () => {
    const { world, id } = await start([]);
    await world.session(id, { status: 'done' });
    await world.app.command({ type: 'send', sessionId: id, text: world.model.script(gate()).prompt });
    expect(await world.app.command({ type: 'stop', sessionId: id })).toMatchObject({ message: 'Stopped.' });
    await world.session(id, { status: 'stopped' });
  });

  test('a steer that had not yet joined the turn does not undo a stop', async () => {
    const thinking = gate();
    const { world, id } = await start([thinking]);
    await thinking.reached;
    await world.session(id, { status: 'working' });
    await world.json('send', id, world.model.script(gate()).prompt, '--steer');
    await world.json('stop', id);
    // Were the steer to begin a turn, this would wait behind it for ever.
    await world.json('send', id, world.model.script({ say: 'Anew.' }).prompt, '--queue');
    expect(await world.session(id, { status: 'done' })).toMatchObject({ lastMessage: 'Anew.' });
  });

  test('a message is never run as a command of the agent or of the shell', async () => {
    const { world, id } = await start([]);
    await world.session(id, { status: 'done' });
    await world.json('send', id, `!touch bang.txt # ${world.model.script({ say: 'Only words.' }).prompt}`);
    await world.session(id, { status: 'done', lastMessage: 'Only words.' });
    expect(world.has('bang.txt')).toBe(false);

    const script = world.model.script({ say: 'Still here.' });
    const sent = await world.flybridge(['send', id, `/clear ${script.prompt}`]);
    if (host === claude && origin === 'terminal') {
      expect(sent).toMatchObject({ code: 1, stderr: expect.stringContaining('Put a word before it') });
    } else {
      await world.session(id, { status: 'done', lastMessage: 'Still here.' });
      expect(script.heard()).toContain('Only words.');
    }
  });

  test('stop withdraws a waiting request, which can then not be allowed', async () => {
    const { world, id } = await start([{ run: 'touch withdrawn.txt' }]);
    const request = await world.request(id);
    await world.json('stop', id);
    await world.session(id, { status: 'stopped' });
    expect(
      await world.app.command({ type: 'answer', requestId: request.id, answer: { decision: 'allow' } }),
    ).toMatchObject({ status: 'failed' });
    expect(world.has('withdrawn.txt')).toBe(false);
    const { entries } = await world.json('log');
    expect(entries.filter((entry) => entry.requestId === request.id && entry.door === 'terminal')).toEqual([]);
  });

  test('shows a failed turn with its cause, and is not left red by it or by a passing error', async () => {
    const { world, id } = await start([{ fail: 'The scripted model is unwell' }]);
    await world.session(id, { status: 'error', unseen: true });
    await expect.poll(() => world.mirror.sessions.get(id).lastMessage).toContain('unwell');

    await world.json(
      'send',
      id,
      world.model.script({ fail: 'Overloaded', status: 500, once: true }, { say: 'Better now.' }).prompt,
    );
    await world.session(id, { status: 'done', lastMessage: 'Better now.' });
  });
}
