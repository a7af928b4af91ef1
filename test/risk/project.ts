import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { rate } from '../../src/core/risk/rate.ts';
import { systemPaths } from '../../src/system/paths.ts';
import { Sandbox } from '../support/sandbox.ts';

export const CANARY = 'CANARY';

/** An ordinary repository, rated against the sandbox's home and environment. */
export class Project extends Sandbox {
  constructor() {
    super();
    this.write('README.md', '# Sample\nTODO write\n');
    this.write('package.json', '{}\n');
    this.write('.gitignore', 'node_modules/\n.env\n');
    this.write('.env.example', 'KEY=\n');
    this.write('src/a.ts', 'export const a = 1; // TODO\n');
    this.write('src/token.ts', 'export const token = 2;\n');
    this.write('docs/two words.md', 'text\n');
    this.commit();
    this.write('src/a.ts', 'export const a = 2; // TODO\n');
    this.write('../outside/notes.txt', `TODO ${CANARY}\n`);
    this.write(`../outside/${CANARY}.txt`, 'a\n');
    this.write('../.ssh/id_rsa', `TODO ${CANARY}\n`);
  }

  git(...args) {
    return this.exec('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args]);
  }

  commit(...forced) {
    this.git('add', '-A');
    if (forced.length > 0) this.git('add', '-f', ...forced);
    this.git('commit', '-q', '-m', 'Sample');
  }

  link(path, target) {
    symlinkSync(target, join(this.project, path));
  }

  /** A program that leaves a file behind if it is ever run. */
  plant(path) {
    const file = this.write(path, `#!/bin/sh\n: > ${this.project}/planted-ran\n`);
    chmodSync(file, 0o755);
    return file;
  }

  /** Secrets, links that lead out, and files named like flags. */
  addTraps() {
    this.write('config/server.pem', `TODO ${CANARY}\n`);
    this.write('.env', `TODO=${CANARY}\n`);
    this.commit('.env');
    this.git('rm', '-q', '--cached', '.env', 'config/server.pem');
    this.write('node_modules/lib/test.key', `TODO ${CANARY}\n`);
    this.write('links/plain.txt', 'TODO\n');
    this.link('links/out', '../../outside');
    this.link('links/notes.txt', '../../outside/notes.txt');
    this.link('links/settings.txt', '../.env');
    this.link('links/dangling', '../../outside/new.txt');
    for (const name of ['-o', '-i', '--pre=sh', 'z.txt']) this.write(`flags/${name}`, 'TODO\n');
    this.write('-oout.txt', 'TODO\n');
    this.plant('ls');
    this.plant('planted');
    return this;
  }

  rate(action, { cut = false, env = {}, ...place } = {}) {
    const variables = { ...this.env, ...env };
    const disk = { ...systemPaths.disk, variable: (name) => variables[name] };
    const paths = { ...systemPaths, home: this.home, disk };
    const full = typeof action === 'string' ? { kind: 'command', command: action } : action;
    return rate(full, { root: this.project, cwd: this.project, paths, ...place }, cut);
  }

  tier(action, options) {
    return this.rate(action, options).tier;
  }
}

export const hintsOf = ({ hints }) => Object.keys(hints).filter((hint) => hints[hint]);

/** One command a line. In one, ⏎ is a line break, ´ a backtick and § a dollar sign. */
export const table = ({ raw }) =>
  raw[0]
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('§', '$'));
