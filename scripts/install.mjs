// Runs `npm ci` in each folder named (by default the checkout) unless it has been run for this lockfile.
// Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const folders = process.argv.length > 2 ? process.argv.slice(2) : ['.'];

for (const folder of folders) {
  const stamp = join(folder, 'node_modules', '.installed');
  const wanted = hash('sha256', readFileSync(join(folder, 'package-lock.json')));
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) continue;

  console.error(`Installing packages${folder === '.' ? '' : ` in ${folder}`}…`);
  // Flags of the npm command that called us, such as --dry-run or --global, reach this one through the environment.
  const flags = ['--include=dev', '--no-audit', '--no-fund', '--no-dry-run', '--no-global', '--loglevel=error'];
  const { status } = spawnSync('npm', ['ci', ...flags], { cwd: folder, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(1);
  writeFileSync(stamp, wanted);
}
