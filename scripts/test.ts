// Makes sure of the programs that tests need, then runs Vitest with the arguments given.
import { spawnSync } from 'node:child_process';
import { findProgram } from '../src/system/children.ts';
import { chromiumPath, postgresFolder } from '../test/support/programs.ts';

/** Each program, and its package where that has another name, usually or under one manager. */
const PROGRAMS: Record<string, Record<string, string>> = {
  tmux: {},
  git: {},
  caddy: {},
  zsh: {},
  openssl: {},
  rg: { name: 'ripgrep' },
  'heif-enc': { name: 'libheif', 'apt-get': 'libheif-examples', dnf: 'libheif-tools' },
  ...(process.platform === 'linux' && {
    'dbus-daemon': { name: 'dbus', dnf: 'dbus-daemon' },
    'dbus-send': { name: 'dbus', dnf: 'dbus-tools' },
    'gnome-keyring-daemon': { name: 'gnome-keyring' },
  }),
};

const MANAGERS: [program: string, commands: (names: string[]) => string[][]][] = [
  [
    'apt-get',
    (names) => [
      ['apt-get', 'update'],
      ['apt-get', 'install', '-y', ...names],
    ],
  ],
  ['dnf', (names) => [['dnf', 'install', '-y', ...names.map((name) => name.replace('postgresql', '$&-server'))]]],
  ['pacman', (names) => [['pacman', '-S', '--noconfirm', ...names]]],
  ['brew', (names) => [['brew', 'install', ...names]]],
];

function missingPrograms(): string[] {
  return [
    ...(chromiumPath() ? [] : ['chromium']),
    ...(postgresFolder() ? [] : ['postgresql']),
    ...Object.keys(PROGRAMS).filter((name) => !findProgram(name)),
  ];
}

function installPrograms(): void {
  const missing = missingPrograms();
  if (missing.length === 0) return;
  const [manager, commandsFor] = MANAGERS.find(([program]) => findProgram(program)) ?? [];
  const sudo = manager !== 'brew' && process.getuid?.() !== 0;
  const packages = missing.map((program) => PROGRAMS[program]?.[manager ?? ''] ?? PROGRAMS[program]?.name ?? program);
  const commands = commandsFor?.(packages) ?? [];
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  for (const command of commands)
    spawnSync('env', [...(sudo ? ['sudo', '-n'] : []), ...command], { stdio: 'inherit', env });

  if (missingPrograms().length === 0) return;
  const fix = commands.map((command) => (sudo ? 'sudo ' : '') + command.join(' ')).join(' && ');
  console.error(`The tests need ${missingPrograms().join(' and ')} on PATH.${fix && ` Install with: ${fix}`}`);
  process.exit(1);
}

// Each test has its own HOME and cleans up after itself. Where the system allows, namespaces add a second wall:
// no network but loopback, no machine-wide agent settings, and no process that outlives the run.
const ENCLOSE = `ip link set lo up || exit 1
for settings in /etc/claude-code /etc/codex; do [ ! -d $settings ] || mount -t tmpfs tmpfs $settings; done
"$@"; exit $?`;

function enclosure(): string[] {
  const command = [
    'unshare',
    '--net',
    '--mount',
    '--pid',
    '--fork',
    '--mount-proc',
    '--kill-child',
    'bash',
    '-c',
    ENCLOSE,
    'bash',
  ];
  return process.getuid?.() === 0 && spawnSync('env', [...command, 'true']).status === 0 ? command : [];
}

installPrograms();
const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
process.exitCode = spawnSync('env', [...enclosure(), ...vitest], { stdio: 'inherit' }).status ?? 1;
