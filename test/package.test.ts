import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { claude } from './hosts/hosts.ts';
import { checkout } from './support/sandbox.ts';
import { until } from './support/until.ts';
import { World } from './support/world.ts';

const world = await World.create();
afterAll(() => world.close());

test('the packed package does the main job outside the checkout, with only its declared dependencies', async () => {
  // Packing rebuilds dist/, which other tests are using, so a copy is packed.
  const copy = join(world.root, 'copy');
  const tracked = ['src', 'scripts', 'package.json', 'package-lock.json', 'tsconfig.json', 'README.md', 'LICENSE'];
  for (const path of tracked) cpSync(join(checkout, path), join(copy, path), { recursive: true });
  // One link each, so that if npm ever empties this folder it takes only links.
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(join(checkout, 'node_modules'))) {
    symlinkSync(join(checkout, 'node_modules', name), join(copy, 'node_modules', name));
  }
  const env = { ...world.env, PATH: `${world.env.PATH}:${join(process.execPath, '..')}` };
  execFileSync('npm', ['pack', '--offline', '--pack-destination', world.root], { cwd: copy, env, stdio: 'pipe' });

  // Unpacked by hand, since tests have no registry. Nothing of the checkout is reachable but what it depends on.
  const installed = join(world.root, 'installed');
  mkdirSync(join(installed, 'node_modules'), { recursive: true });
  world.exec('sh', [
    '-c',
    `tar -xzf '${world.root}'/flybridge-*.tgz -C '${installed}' --strip-components 1 && rm -r '${copy}'`,
  ]);
  const { bin, dependencies } = JSON.parse(world.read(join(installed, 'package.json')));
  for (const name of Object.keys(dependencies))
    symlinkSync(join(checkout, 'node_modules', name), join(installed, 'node_modules', name));
  symlinkSync(join(installed, bin.flybridge), join(world.root, 'bin/flybridge'));
  const flybridge = (...args) => JSON.parse(world.exec('flybridge', ['--json', ...args]));

  flybridge('setup', 'claude', '--yes');
  const { deskUrl } = flybridge();
  expect(await (await fetch(deskUrl)).text()).toContain('<title>Flybridge</title>');
  const terminal = await world.openTerminal(claude.command);
  await terminal.submit(world.model.script({ run: 'touch packed.txt' }).prompt);
  flybridge('approve', (await until(() => flybridge('status').requests[0])).id);
  await expect.poll(() => world.has('packed.txt')).toBe(true);
});
