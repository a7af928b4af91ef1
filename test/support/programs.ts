import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../src/system/children.ts';

const MAC_APPS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

export function chromiumPath(): string | undefined {
  return ['chromium', 'chromium-browser', 'google-chrome'].map(findProgram).find(Boolean) ?? MAC_APPS.find(existsSync);
}

/** Debian and Homebrew keep PostgreSQL's server programs off PATH, in a folder for each version. */
export function postgresFolder(): string | undefined {
  const versioned = ['/usr/lib/postgresql', '/opt/homebrew/opt', '/usr/local/opt']
    .filter(existsSync)
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name, 'bin', 'initdb')));
  const initdb = findProgram('initdb') ?? versioned.findLast(existsSync);
  return initdb && dirname(realpathSync(initdb));
}
