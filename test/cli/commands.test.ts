import { expect } from 'vitest';
import { ANSWERS, publisher, test } from '../support/daemon-test.ts';

const waiting = (id) => [id, 'awaiting_approval'];

/** Points the sandbox's command line at a demo, and gives its status. */
async function demo(box) {
  box.env.MICROBRIDGE_SOCKET = (await box.serve(['demo'])).socket;
  return box.json('status');
}

/** Runs a command, and has the adapter take the action that it causes. */
async function taken(box, adapter, args, options) {
  const result = box.flybridge(args, options);
  const { action, session_id: id } = await adapter.next();
  adapter.status(id, 'working');
  return { action, id, ...(await result) };
}

test('every command has help, which starts nothing', async ({ box }) => {
  const { stdout } = await box.flybridge(['help']);
  const names = stdout.split('Commands:')[1].match(/(?<=^ {2})(?!help)\w+/gm);
  expect(names).toEqual(
    expect.arrayContaining('status approve deny answer run send stop log setup daemon demo'.split(' ')),
  );
  for (const name of names) {
    const usage = expect.stringContaining(`Usage: flybridge ${name}`);
    expect(await box.flybridge([name, '--help'])).toMatchObject({ code: 0, stdout: usage });
  }
  expect(box.has('../.microbridge')).toBe(false);
});

test('a failure is one JSON document with the cause, and exit status 1', async ({ box }) => {
  box.write('notes.png', 'no picture');
  const failures = {
    status: 'Start it with: flybridge',
    show: 'not running',
    approve: 'not running',
    deny: 'not running',
    'answer 1 2': 'not running',
    'effort x up': 'not running',
    'stop x y': 'too many arguments',
    'send x': "argument 'text'",
    'send x hi --steer --queue': 'cannot be used with',
    'run codex hi --image notes.png': 'not a PNG',
    'log -n 0': 'whole number',
    'setup nobody': 'no host "nobody"',
    'daemon --nope': 'unknown option',
    aprove: 'no command "aprove"',
  };
  const check = async ([line, cause]) => {
    const { code, stdout, stderr } = await box.flybridge([...line.split(' '), '--json']);
    const named = expect.stringContaining(cause);
    expect([line, code, JSON.parse(stdout), stderr]).toEqual([line, 1, { error: named }, named]);
  };
  await Promise.all(Object.entries(failures).map(check));
});

test('status gives the fields of the contract', async ({ box, ui }) => {
  await publisher(box, 'x', ANSWERS, waiting('x:1'));
  expect(await box.json('status')).toMatchObject({
    sessions: (await ui.snapshot()).sessions,
    requests: [
      {
        id: expect.stringMatching(/^apr_/),
        sessionId: 'x:1',
        preview: expect.any(String),
        tier: expect.stringMatching(/^[BC]$/),
      },
    ],
    link: { state: 'unpaired' },
    deskUrl: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/$/),
  });
});

test("an agent's text cannot drive the terminal", async ({ box, ui: _ }) => {
  const nasty = 'a\u001b[2J\u001b]0;x\u0007\u009b\u202e\rb';
  await publisher(box, nasty, {}, [nasty, 'awaiting_approval', { app: nasty, title: nasty }]);
  await box.flybridge(['send', 'a', nasty]);
  for (const args of [['status'], ['show'], ['log'], ['--json', 'status'], ['stop', `${nasty}?`]]) {
    const { stdout, stderr } = await box.flybridge(args);
    expect(stdout + stderr).toMatch(/^(\n|[^\p{Cc}\p{Bidi_Control}])+$/u);
  }
  expect((await box.json('status')).sessions[0].title).toBe(nasty);
});

test('without an id, none or several waiting is refused, and a prefix picks one', async ({ box, ui: _ }) => {
  expect((await box.flybridge(['approve'])).stderr).toContain('No request is waiting');
  const adapter = await publisher(box, 'x', ANSWERS, waiting('x:1'), waiting('x:2'));
  for (const verb of ['approve', 'deny']) {
    expect(await box.flybridge([verb])).toMatchObject({ code: 1, stderr: expect.stringContaining('2 requests') });
  }
  const { requests } = await box.json('status');
  const result = await taken(box, adapter, ['deny', requests[1].id.slice(4, 12), '--json']);
  expect(result).toMatchObject({ action: 'reject', id: 'x:2', code: 0 });
  expect(JSON.parse(result.stdout)).toMatchObject({ id: requests[1].id, sessionId: 'x:2', status: 'done' });
});

test('an unconfirmed answer exits with 2, and the log is read with the daemon down', async ({ box, ui: _ }) => {
  const adapter = await publisher(box, 'x', ANSWERS, waiting('x:1'));
  const [{ id }] = (await box.json('status')).requests;
  const approval = box.flybridge(['approve', id, '--json']);
  await adapter.next();
  await box.stopDaemon('SIGKILL');
  const { code, stdout } = await approval;
  expect([code, JSON.parse(stdout).status]).toEqual([2, 'unknown']);
  const { entries } = await box.json('log');
  expect(entries).toMatchObject([{ action: 'allow', who: 'tester', door: 'cli', requestId: id, outcome: 'unknown' }]);
  expect((await box.flybridge(['log'])).stdout).toMatch(/allow +tester +cli +x:1 +unknown/);
});

test('an agent may not approve until the config says so', async ({ box, ui }) => {
  const adapter = await publisher(box, 'x', ANSWERS, waiting('x:1'));
  const [{ id }] = (await box.json('status')).requests;
  for (const marker of ['CLAUDECODE', 'CODEX_THREAD_ID']) {
    const refused = await box.flybridge(['approve', id], { env: { [marker]: '1' } });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(`${marker}.*allow_agent_callers`) });
  }
  expect(await adapter.news()).toEqual([]);
  box.write(box.configPath, 'allow_agent_callers = true\n');
  await ui.event('config_changed');
  expect(await taken(box, adapter, ['approve', id], { env: { CLAUDECODE: '1' } })).toMatchObject({ code: 0 });
});

test('a question is shown, cannot be approved, and is answered by number', async ({ box }) => {
  const { id, questions } = (await demo(box)).requests.find(({ kind }) => kind === 'question');
  const { label } = questions[0].options[1];
  expect((await box.flybridge(['show', id])).stdout).toContain(`2. ${label}`);
  expect((await box.flybridge(['approve', id])).stderr).toContain('flybridge answer');
  expect((await box.flybridge(['answer', id, '9'])).stderr).toContain('The choices go from 1');
  await box.json('answer', id, ...questions.map(() => '2'));
  expect((await box.json('log', '-n', '1')).entries).toMatchObject([{ detail: expect.stringContaining(`→ ${label}`) }]);
});

test('run starts a session here, and send, effort and stop reach one', async ({ box }) => {
  const { sessions } = await demo(box);
  const { id: started } = await box.json('run', 'codex', 'Tidy up', '--read-only');
  expect((await box.json('status')).sessions).toContainEqual(
    expect.objectContaining({ id: started, cwd: box.project }),
  );
  const { id } = sessions.find(({ state }) => state === 'working');
  expect(await box.json('send', id, 'later', '--queue')).toMatchObject({ id, delivered: 'queued' });
  expect((await box.flybridge(['effort', id, 'up'])).stdout).toMatch(/^Effort is now/);
  expect((await box.flybridge(['stop', id])).stdout).toBe('Stopped. Dropped 1 queued message.\n');
  expect((await box.json('log')).entries[0].detail).toBe(`codex (read-only) in ${box.project}: Tidy up`);
});
