import { existsSync } from 'node:fs';
import { findProgram } from '../../src/system/children.ts';

const MAC_APPS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

export function chromiumPath(): string | undefined {
  return ['chromium', 'chromium-browser', 'google-chrome'].map(findProgram).find(Boolean) ?? MAC_APPS.find(existsSync);
}
