// Claude Code loads any plugin that lies in its skills folder. So installing is a folder of our own, and none of
// the user's settings is ever edited.
import { existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { builtFile, VERSION } from '../../system/installation.ts';
import { configFolder } from './host.ts';

/** Marks the folder as ours, and holds the outermost folder that installing had to create. */
const RECEIPT = '.installed-by-flybridge';
/** A prompt can wait over a holiday. */
const HOOK_TIMEOUT_SECONDS = 20 * 24 * 60 * 60;

export function pluginFolder(): string {
  return join(configFolder(), 'skills', 'flybridge');
}

export function pluginIsInstalled(): boolean {
  return existsSync(join(pluginFolder(), RECEIPT));
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Silent and successful whatever happens. With no daemon it does not even start Node. */
function hookCommand(socket: string): string {
  const script = quoted(join(pluginFolder(), 'hooks', 'prompt.mjs'));
  return [
    `node=${quoted(process.execPath)}`,
    '[ -x "$node" ] || node=node',
    `[ -S ${quoted(socket)} ] && "$node" ${script} ${quoted(socket)} 2>/dev/null || cat >/dev/null`,
  ].join('; ');
}

function contents(socket: string): Record<string, string> {
  const manifest = {
    name: 'flybridge',
    version: VERSION,
    description: 'Shows this session in Flybridge, and lets you answer and steer it from there',
    author: { name: 'Flybridge' },
  };
  const hook = { type: 'command', command: hookCommand(socket), timeout: HOOK_TIMEOUT_SECONDS };
  const hooks = { modules: ['./mod.js'], hooks: { PermissionRequest: [{ hooks: [hook] }] } };
  return {
    'hooks/mod.js': readFileSync(builtFile('claude', 'mod.js'), 'utf8'),
    'hooks/prompt.mjs': readFileSync(builtFile('claude', 'hook.js'), 'utf8'),
    'hooks/socket.js': `export const socketPath = ${JSON.stringify(socket)};\n`,
    'hooks/hooks.json': `${JSON.stringify(hooks, null, 2)}\n`,
    '.claude-plugin/plugin.json': `${JSON.stringify(manifest, null, 2)}\n`,
  };
}

/** The files that installing would write: none if the plugin is there and up to date. */
export function outdatedFiles(socket: string): [path: string, text: string][] {
  return Object.entries(contents(socket))
    .map(([name, text]): [string, string] => [join(pluginFolder(), name), text])
    .filter(([path, text]) => !existsSync(path) || readFileSync(path, 'utf8') !== text);
}

export function installPlugin(socket: string): void {
  const folder = pluginFolder();
  if (!pluginIsInstalled()) {
    const created = mkdirSync(folder, { recursive: true });
    if (!created) throw new Error(`${folder} exists, and Flybridge did not make it. Move it away, and try again.`);
    writeFileSync(join(folder, RECEIPT), relative(folder, created));
  }
  for (const [path, text] of outdatedFiles(socket)) {
    mkdirSync(dirname(path), { recursive: true });
    // A terminal that starts at this moment must not find half a file.
    writeFileSync(`${path}.new`, text);
    renameSync(`${path}.new`, path);
  }
}

export function removePlugin(): void {
  if (!pluginIsInstalled()) return;
  const folder = pluginFolder();
  const created = join(folder, readFileSync(join(folder, RECEIPT), 'utf8'));
  rmSync(folder, { recursive: true });
  try {
    for (let parent = dirname(folder); parent.length >= created.length; parent = dirname(parent)) rmdirSync(parent);
  } catch {
    // Something else lives there now, so it stays.
  }
}
