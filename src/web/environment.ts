// What the browser knows of its surroundings, as signals.
import { effect, type ReadonlySignal, signal } from '@preact/signals';

function media(query: string): ReadonlySignal<boolean> {
  const list = matchMedia(query);
  const matches = signal(list.matches);
  list.addEventListener('change', () => {
    matches.value = list.matches;
  });
  return matches;
}

export const isWide = media('(min-width: 900px)');
export const isTouch = media('(pointer: coarse)');
export const prefersDark = media('(prefers-color-scheme: dark)');

export const isVisible = signal(!document.hidden);
document.addEventListener('visibilitychange', () => {
  isVisible.value = !document.hidden;
});

/** The time, to the second, for as long as anybody can see the page. */
export const now = signal(Date.now());
effect(() => {
  if (!isVisible.value) return undefined;
  const tick = (): void => {
    now.value = Date.now();
  };
  tick();
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
});
