// A control declares its own key with aria-keyshortcuts. The selection is the browser's focus, so it belongs to one
// element, and so to one request.
import { signal } from '@preact/signals';
import { disarm } from '../ui/guard.ts';
import { edition } from './edition.ts';
import { type ScreenName, screenHref } from './route.ts';

const STEPS: Record<string, number> = { j: 1, k: -1 };
const FIELDS = 'textarea, select, input:not([type=radio], [type=checkbox])';

export const shortcutsAreShown = signal(false);

/** Each is reached by `g` and then its first letter. */
export function screensAfterG(): ScreenName[] {
  return ['inbox', ...edition.places.map(({ screen }) => screen)];
}

export function listenForShortcuts(): void {
  let previousKey = '';
  addEventListener('keydown', (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.defaultPrevented) return;
    if (!(target instanceof HTMLElement) || document.querySelector('dialog[open]')) return;
    if (key === 'Escape') return leave(target);
    if (target.matches(FIELDS) || key?.length !== 1) return;
    if (event.repeat && !STEPS[key]) return;

    const screen = previousKey === 'g' ? screensAfterG().find((name) => name[0] === key) : undefined;
    previousKey = key;
    if (screen) location.hash = screenHref(screen);
    else if (!act(key, target)) return;
    event.preventDefault();
  });
}

/** Returns whether the key meant anything. */
function act(key: string, target: HTMLElement): boolean {
  const selected = target.closest<HTMLElement>('[data-stop]');
  const step = STEPS[key];
  const selector = `[aria-keyshortcuts="${CSS.escape(key)}"]`;
  const control =
    selected?.querySelector<HTMLElement>(selector) ??
    document.querySelector<HTMLElement>(`${selector}:not([data-stop] *)`);
  if (step) move(selected, step);
  else if (key === '?') shortcutsAreShown.value = true;
  else if (control) press(control);
  else {
    // Words typed at a field that has just gone, or at the wrong window, must not spell out an approval.
    if (key !== ' ' && selected?.closest('main')) target.blur();
    if (!target.matches('button:focus')) disarm();
    return false;
  }
  return true;
}

/** What is out of sight, or too grave for one key, is only focused. Enter then presses it. */
function press(control: HTMLElement): void {
  if (control.matches('[aria-disabled]')) return;
  const { x, y, width, height } = control.getBoundingClientRect();
  const inSight = control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  if (inSight && !control.matches(`[data-grave], ${FIELDS}`)) control.click();
  else control.focus();
}

function move(selected: HTMLElement | null, step: number): void {
  const stops = Array.from(document.querySelectorAll<HTMLElement>('[data-stop]'));
  const next = selected ? stops[stops.indexOf(selected) + step] : stops[0];
  if (next) select(next);
}

export function select(stop: HTMLElement): void {
  const before = stop.getBoundingClientRect().top;
  stop.focus({ preventScroll: true });
  stop.scrollIntoView({ block: 'nearest' });
  // If that scrolled, other cards have slid under the pointer too.
  disarm(stop.getBoundingClientRect().top === before ? stop : undefined);
}

/** Leaves a field, else the selection, else the screen. */
function leave(target: HTMLElement): void {
  const around = target.parentElement?.closest<HTMLElement>('[data-stop]');
  if (around) around.focus();
  else if (target.matches(`${FIELDS}, main [data-stop]`)) target.blur();
  else location.hash = screenHref('inbox');
}
