import { isWithin, joined, lastName } from '../path-text.ts';
import { doubt } from './doubt.ts';
import type { Standpoint } from './reach.ts';

/** Where systems and their package managers put programs. */
const INSTALLED =
  /^\/(bin|usr|nix\/store|opt\/(homebrew|local)|home\/linuxbrew|Library\/Developer|Applications\/Xcode\.app)\//;
/** Programs that act as whichever name they are called by. */
const MULTI_CALL = ['busybox', 'coreutils', 'dash', 'bash'];
const EXECUTABLE = 0o111;
const WORLD_WRITABLE = 0o002;

/** Proves that the file at `path` is the system's own program of that name. */
export function proveGenuine({ site, root, cwd }: Standpoint, path: string): void {
  const name = lastName(path);
  const real = site.resolve(path, cwd);
  const isInstalled = INSTALLED.test(real.path) || real.path === `${site.home}/.cargo/bin/rg`;
  const isSameProgram = [name, `g${name}`, `gnu${name}`, ...MULTI_CALL].includes(lastName(real.path));
  const isProtected = !isWithin(real.path, root) && !((site.entry(real.path)?.mode ?? 0) & WORLD_WRITABLE);
  if (real.kind !== 'file' || !isInstalled || !isSameProgram || !isProtected) {
    doubt(`${name} here is not the system's own program`);
  }
}

/** A name that is nowhere on PATH passes: it fails, or it is the agent's own copy, as ripgrep often is. */
export function proveOnPath(standpoint: Standpoint, name: string): void {
  const { site } = standpoint;
  for (const folder of (site.disk.variable('PATH') ?? '').split(':')) {
    if (!folder.startsWith('/')) doubt('PATH has a relative folder');
    const real = site.resolve(folder).path;
    if ((site.entry(real)?.mode ?? 0) & WORLD_WRITABLE) doubt('PATH has a folder that anyone can write to');
    const found = site.resolve(name, real);
    const entry = site.entry(joined(real, name));
    // The shell cannot use a folder that we may not look into either.
    if (!entry || entry.kind === 'other' || found.kind === 'missing') continue;
    proveGenuine(standpoint, joined(real, name));
    if ((site.entry(found.path)?.mode ?? 0) & EXECUTABLE) return;
  }
}
