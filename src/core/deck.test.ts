import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Rig } from '../../test/support/core-rig.ts';
import { familyOf } from './families.ts';
import { Session } from './session.ts';

const keys = (rig) => rig.core.deck.frame().keys.map((key) => key.session_id);
const focus = (rig) => rig.core.deck.focusedId;
const press = (rig, id) => rig.core.deck.press(keys(rig).indexOf(id));
const gaps = (count) => Array(count).fill(null);

test('of several that wait, the focused one keeps the deck, and after it the oldest', async () => {
  const rig = await Rig.start();
  const [, a, b, c] = ['idle', 'a', 'b', 'c'].map((id) => rig.session(id));
  const [first] = [a.ask('k'), c.ask('k'), b.ask('k')];
  expect(focus(rig)).toBe('a');
  await rig.answer(first.id, 'deny');
  expect(focus(rig)).toBe('c');
});

test('a key press holds through unrelated updates, until a new request arrives', async () => {
  const rig = await Rig.start();
  const [a, b, other] = ['a', 'b', 'other'].map((id) => rig.session(id));
  b.ask('k');
  a.ask('k');
  press(rig, 'a');
  other.state('thinking');
  expect(focus(rig)).toBe('a');
  press(rig, 'other');
  a.state('thinking');
  expect(focus(rig)).toBe('other');
  a.ask('another');
  expect(focus(rig)).toBe('b');
});

test('a pin beats requests and presses for as long as its session exists', async () => {
  const rig = await Rig.start({ pinned_focus: 'pinned' });
  rig.session('waits').ask('k');
  const pinned = rig.session('pinned');
  press(rig, 'waits');
  expect(focus(rig)).toBe('pinned');
  pinned.report({ type: 'ended' });
  expect(focus(rig)).toBe('waits');
});

test('in the ranking by recency a session keeps its key while it is among the six', async () => {
  const rig = await Rig.start({ key_source: 'most_recent' });
  const [a] = [...'abcdef'].map((id, at) => rig.session(id, 'working', { at }));
  const before = keys(rig);
  a.state('done');
  expect(keys(rig)).toEqual(before);
  rig.session('g');
  expect(keys(rig)).toEqual(before.with(before.indexOf('b'), 'g'));
});

test('priority ranks by state first, and then by the order of the apps', async () => {
  const rig = await Rig.start({ key_source: 'priority', app_priority: ['First', 'Second'] });
  rig.session('listed idle', 'idle', { app: 'First' });
  rig.session('second', 'working', { app: 'Second', at: 9 });
  rig.session('first', 'working', { app: 'First', at: 1 });
  rig.session('unlisted', 'waiting');
  expect(keys(rig)).toEqual(['unlisted', 'first', 'second', 'listed idle', null, null]);
});

test('pinned keys leave a gap for an absent session', async () => {
  const rig = await Rig.start({ key_source: 'pinned', pinned_session_ids: ['absent', 'a', ...'uvwx', 'seventh'] });
  rig.session('a');
  rig.session('seventh');
  expect(keys(rig)).toEqual([null, 'a', ...gaps(4)]);
});

test('a custom key names an absent session, which stays dark and cannot take the focus', async () => {
  const rig = await Rig.start({ key_source: 'custom', custom_key_ids: ['absent', '', 'a'] });
  rig.session('a');
  expect(keys(rig)).toEqual(['absent', null, 'a', ...gaps(3)]);
  expect(rig.core.deck.frame().keys[0]).toEqual({ session_id: 'absent', state: null, color: null, focused: false });
  expect([press(rig, 'absent'), focus(rig)]).toEqual([undefined, 'a']);
});

test('colours are normalised, and are neither dimmed nor removed by a pause', async () => {
  const state_colors = { working: 'a1b2c3', done: 'green' };
  const rig = await Rig.start({ lighting_preset: 'custom', state_colors, brightness: 10, pause_leds: true });
  for (const [at, status] of ['idle', 'done', 'working'].entries()) rig.session(status, status, { at });
  const { keys: lit, ...frame } = rig.core.deck.frame();
  expect(lit.map(({ color }) => color)).toEqual(['#A1B2C3', null, '#E9E9E6', ...gaps(3)]);
  expect(frame).toEqual({ brightness: 10, paused: true });
});

test('sessions that leave one by one, best first, are not each compared with all the others', async () => {
  const count = 1000;
  const rig = await Rig.start();
  await rig.core.settings.update({ frontmost_app: 'Cursor' });
  const hosts = Array.from({ length: count }, (_, at) => rig.session(`s${at}`, 'idle', { at, app: `App ${at % 2}` }));
  const looks = vi.spyOn(Session.prototype, 'app', 'get');
  for (const host of [hosts[0], ...hosts.toReversed()]) {
    host.report({ type: 'ended' });
    keys(rig);
  }
  expect(looks.mock.calls.length).toBeLessThan(count * 10);
  looks.mockRestore();
});

const APPS = ['Cursor', 'Cursor Agent (ACP)', 'Codex CLI'];
const URGENCY = { waiting: 0, working: 1, thinking: 1, error: 2, done: 3, idle: 4 };
const anyId = fc.constantFrom(...'abcdefghij');
const anyApp = fc.constantFrom(...APPS);
const anyStatus = fc.record({
  id: anyId,
  app: anyApp,
  status: fc.constantFrom(...Object.keys(URGENCY)),
  at: fc.nat(9),
});
const anyStep = fc.oneof(
  { weight: 6, arbitrary: anyStatus },
  { weight: 3, arbitrary: fc.record({ bye: anyId }) },
  fc.record({ pressed: fc.nat(5) }),
  fc.record({
    config: fc.record({
      key_source: fc.constantFrom('most_recent', 'focused_app', 'priority'),
      app_priority: fc.shuffledSubarray(APPS),
      approvals_interrupt: fc.boolean(),
      pinned_focus: fc.option(anyId, { freq: 2 }),
      frontmost_app: fc.option(anyApp),
    }),
  }),
);

/** The policy as the docs give it, worked out from nothing at every step. */
class Model {
  sessions = new Map();
  waiting = [];
  focus = null;
  config = { key_source: 'focused_app', approvals_interrupt: true };

  apply({ config, bye, selected, ...session }) {
    this.config = config ?? this.config;
    this.selected = selected ?? this.selected;
    this.sessions.delete(bye);
    if (session.id) this.sessions.set(session.id, session);
    if (session.status === 'waiting' && !this.waiting.includes(session.id)) {
      this.waiting.push(session.id);
      this.selected = undefined;
    }
    this.waiting = this.waiting.filter((id) => this.sessions.get(id)?.status === 'waiting');
    const { pinned_focus: pin, approvals_interrupt: interrupts, frontmost_app: frontmost } = this.config;
    if (!this.sessions.has(pin) && !this.sessions.has(this.selected)) this.selected = undefined;
    const waiter = interrupts && (this.waiting.includes(this.focus) ? this.focus : this.waiting[0]);
    const order = [pin, this.selected, waiter, this.focus, this.newest(frontmost)[0]?.id, this.newest()[0]?.id];
    this.focus = order.find((id) => this.sessions.has(id)) ?? null;
  }

  newest(app) {
    return [...this.sessions.values()]
      .filter((session) => !app || familyOf(session.app) === familyOf(app))
      .sort((a, b) => b.at - a.at || a.id.localeCompare(b.id));
  }

  leaders() {
    const { key_source: source, app_priority: apps } = this.config;
    const ranked = this.newest(source === 'focused_app' && this.sessions.get(this.focus)?.app);
    const place = ({ app }) => [...apps, app].indexOf(app);
    if (source === 'priority') ranked.sort((a, b) => URGENCY[a.status] - URGENCY[b.status] || place(a) - place(b));
    return ranked.slice(0, 6).map(({ id }) => id);
  }
}

test('focus and keys match a naive model, whatever happens', async () => {
  const { store } = await Rig.start();
  const property = fc.asyncProperty(fc.array(anyStep, { minLength: 40, maxLength: 80 }), async (steps) => {
    const rig = await Rig.start({}, store);
    const model = new Model();
    const hosts = new Map();
    for (const step of steps) {
      const { id, app, status, at, bye, config, pressed } = step;
      if (id && hosts.has(id)) hosts.get(id).report({ type: 'state', status, at, facts: { app } });
      else if (id) hosts.set(id, rig.session(id, status, { origin: 'adapter', app, at }));
      hosts.get(bye)?.report({ type: 'ended' });
      hosts.delete(bye);
      if (config) await rig.core.settings.update(config);
      model.apply({ ...step, selected: keys(rig)[pressed] });
      if (pressed !== undefined) rig.core.deck.press(pressed);

      const ordered = (ids) => (model.config.key_source === 'priority' ? ids : ids.toSorted());
      expect([focus(rig), ordered(keys(rig).filter(Boolean))]).toEqual([model.focus, ordered(model.leaders())]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
