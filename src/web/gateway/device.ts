// What kind of device and browser this is.

const { userAgent, maxTouchPoints } = navigator;
const BROWSERS = { Edge: /Edg(A|iOS)?\//, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { iPhone: /iPhone/, iPad: /iPad/, Android: /Android/, Mac: /Mac/, Windows: /Windows/, Linux: /Linux/ };

const firstIn = (names: Record<string, RegExp>): string | undefined =>
  Object.keys(names).find((name) => names[name]?.test(userAgent));

// An iPad calls itself a Mac, and no Mac has a touch screen.
const system = firstIn(SYSTEMS) === 'Mac' && maxTouchPoints > 1 ? 'iPad' : firstIn(SYSTEMS);
const isInstalled = matchMedia('(display-mode: standalone)').matches || Reflect.get(navigator, 'standalone') === true;

/** On iOS only the installed app gets pushes, and it shares no storage with the browser. */
export const mustInstall = (system === 'iPhone' || system === 'iPad') && !isInstalled;

export function deviceName(): string {
  const program = isInstalled ? 'The app' : (firstIn(BROWSERS) ?? 'A browser');
  return system ? `${program} on ${system}` : program;
}
