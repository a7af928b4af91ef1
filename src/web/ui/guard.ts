// A press is aimed at what was on the screen a moment ago. So whatever has just appeared or moved takes none.
import { signal } from '@preact/signals';
import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';

const ARMING_MS = 500;

interface Place {
  box: DOMRect;
  scrolled: number;
  scrollRange: number;
}

function placeOf(element: HTMLElement): Place {
  const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = element.closest('.scroller') ?? {};
  return { box: element.getBoundingClientRect(), scrolled: scrollTop, scrollRange: scrollHeight - clientHeight };
}

const differ = (a: number, b: number): boolean => Math.abs(a - b) > 1;

/** A person's own scrolling is no surprise to them. Scrolling forced by a shrinking page is. */
function hasMoved(was: Place, is: Place): boolean {
  if ((['x', 'width', 'height'] as const).some((side) => differ(was.box[side], is.box[side]))) return true;
  const onlyScrolled =
    !differ(was.box.y + was.scrolled, is.box.y + is.scrolled) && !differ(was.scrollRange, is.scrollRange);
  return differ(was.box.y, is.box.y) && !onlyScrolled;
}

class Guard {
  readonly armed = signal(false);
  #place?: Place;
  #timer?: ReturnType<typeof setTimeout>;
  /** Whether the press that is now held down began while this was armed. */
  #pressIsAimed = false;

  watch(element: HTMLElement): () => void {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const refuse = (event: Event): void => {
      if (!(event.target instanceof Element) || !event.target.closest('button')) return;
      event.preventDefault();
      event.stopPropagation();
    };
    const onPress = (): void => {
      this.check(element);
      this.#pressIsAimed = this.armed.peek();
    };
    const onClick = (event: MouseEvent): void => {
      this.check(element);
      // `detail` counts the clicks of a double click, and is 0 for a key.
      const aimed = event.detail === 0 || (event.detail === 1 && this.#pressIsAimed);
      if (!aimed || !this.armed.peek()) refuse(event);
    };
    const onKey = (event: KeyboardEvent): void => {
      if (event.repeat && event.key === 'Enter') event.preventDefault();
    };
    element.addEventListener('pointerdown', onPress, options);
    element.addEventListener('click', onClick, options);
    element.addEventListener('keydown', onKey, options);
    resizes.observe(element);
    guards.set(element, this);
    this.disarm();
    checkSoon();
    return () => {
      listening.abort();
      resizes.unobserve(element);
      guards.delete(element);
      clearTimeout(this.#timer);
    };
  }

  check(element: HTMLElement): void {
    const place = placeOf(element);
    if (!this.#place || hasMoved(this.#place, place)) this.disarm();
    this.#place = place;
  }

  disarm(): void {
    this.armed.value = false;
    this.#pressIsAimed = false;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.armed.value = true;
    }, ARMING_MS);
  }
}

const guards = new Map<HTMLElement, Guard>();
let checkIsDue = false;

function checkAll(): void {
  checkIsDue = false;
  for (const [element, guard] of guards) guard.check(element);
}

function checkSoon(): void {
  if (checkIsDue || guards.size === 0) return;
  checkIsDue = true;
  requestAnimationFrame(checkAll);
}

// These keep the look of the buttons true. A move that they miss is still caught by the check at the press.
const resizes = new ResizeObserver(checkSoon);
new MutationObserver(checkSoon).observe(document.body, { subtree: true, childList: true, attributes: true });
addEventListener('scroll', checkSoon, true);
addEventListener('resize', checkSoon);
// To a person who comes back to the page, all of it has just appeared.
addEventListener('focus', () => disarm());
document.addEventListener('visibilitychange', () => disarm());

/** Starts the wait again, for one element or for all. */
export function disarm(only?: HTMLElement): void {
  for (const [element, guard] of guards) if (!only || only === element) guard.disarm();
}

/** Keeps presses from the buttons inside an element until it has stood still. Returns whether it has. */
export function useGuard(element: RefObject<HTMLElement | null>): boolean {
  const guard = useMemo(() => new Guard(), []);
  useLayoutEffect(() => (element.current ? guard.watch(element.current) : undefined), [guard, element]);
  return guard.armed.value;
}
