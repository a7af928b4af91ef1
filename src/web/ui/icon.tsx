import type { VNode } from 'preact';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z';
const BELL = 'M4 7a4 4 0 0 1 8 0c0 3 1.25 4.5 1.25 4.5H2.75S4 10 4 7ZM6.75 13.75h2.5';

const PATHS = {
  idle: RING,
  thinking: `${RING}M5.25 8h.01M8 8h.01M10.75 8h.01`,
  working: `${RING}M8 4.75a3.25 3.25 0 0 1 0 6.5ZM9.25 6v4`,
  waiting: `${RING}M8 4.75V8.5M8 11h.01`,
  done: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  stopped: `${RING}M6.25 6.25h3.5v3.5h-3.5Z`,
  error: `${RING}M6 6l4 4M10 6l-4 4`,
  unknown: `${RING}M6.4 6.4A1.6 1.6 0 1 1 8 8v.75M8 11h.01`,
  info: `${RING}M8 7.5v3.75M8 5h.01`,
  offline: `${RING}M3.75 3.75l8.5 8.5`,
  warning: 'M8 2.25 14.25 13.25H1.75ZM8 6.5v3M8 11.4h.01',
  inbox: 'M2 9l1.75-6h8.5L14 9v4H2ZM2 9h3.5l1 1.75h3l1-1.75H14',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
  back: 'M10 3 5 8l5 5',
  plug: 'M6 2v3M10 2v3M4 5h8v2.5a4 4 0 0 1-8 0ZM8 11.5V14',
  folder: 'M1.75 3.25h4.5l1.5 1.75h6.5v7.75H1.75Z',
  machine: 'M3 3.5h10v7H3ZM1.25 12.75h13.5',
  sliders: 'M2 4.75h6.5M12 4.75h2M2 11.25h2M7.5 11.25H14M10.25 3a1.75 1.75 0 1 0 .01 0M5.75 9.5a1.75 1.75 0 1 0 .01 0',
  forward: 'M6 3l5 5-5 5',
  share: 'M8 10V1.75M5.5 4 8 1.5 10.5 4M5.25 6.5h-2v7.75h9.5V6.5h-2',
  list: 'M6 4h8M6 8h8M6 12h8M2.5 4h.01M2.5 8h.01M2.5 12h.01',
  bell: BELL,
  bellOff: `${BELL}M2 2l12 12`,
  keyboard: 'M1.75 4h12.5v8.5H1.75ZM4.5 6.75h.01M8 6.75h.01M11.5 6.75h.01M5.5 9.75h5',
  branch: 'M4.5 2v8.5a1.75 1.75 0 1 0 .01 0M11.5 6a1.75 1.75 0 1 0-.01 0c0 3-7 1.5-7 4.5',
  image: 'M2.25 3h11.5v10H2.25ZM2.5 11.5 6 8l5 5M10.5 6.25h.01',
  stop: 'M4.25 4.25h7.5v7.5h-7.5Z',
  tool: 'M3 4.5 6.5 8 3 11.5M8.5 11.5H13',
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo(): VNode {
  return <img class="logo" alt="" src={document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href} />;
}
