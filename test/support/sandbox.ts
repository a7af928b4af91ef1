import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '../../src/system/children.ts';

export const checkout = resolve(import.meta.dirname, '../..');
export const cli = join(checkout, 'dist/flybridge.js');

/** A throw-away HOME, with an environment that inherits nothing. `close` ends every process that was started in it. */
export class Sandbox {
  // Not os.tmpdir(): on macOS that is too long for the sockets that go in it.
  root = realpathSync(mkdtempSync('/tmp/fb-'));
  home = join(this.root, 'home');
  project = join(this.home, 'project');
  socket = join(this.home, '.microbridge/microbridged.sock');
  configPath = join(this.home, '.microbridge/config.toml');
  env: Record<string, string>;
  daemon;

  constructor() {
    const bin = join(this.root, 'bin');
    for (const folder of [this.project, bin, join(this.root, 'tmp')]) mkdirSync(folder, { recursive: true });
    // Links, so that whatever else lies beside these programs, such as the user's own agents, stays out of reach.
    for (const program of [
      process.execPath,
      ...['tmux', 'git', 'heif-enc', 'heif-convert'].flatMap((name) => findProgram(name) ?? []),
    ])
      execFileSync('ln', ['-s', program, bin]);
    // A paired daemon calls these, and a test must not keep the real machine awake.
    for (const [name, script] of [
      ['systemd-inhibit', 'cat'],
      ['caffeinate', 'cat'],
      ['loginctl', 'true'],
    ]) {
      writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    }
    this.env = {
      HOME: this.home,
      USER: 'tester',
      PATH: `${bin}:/usr/bin:/bin`,
      TMPDIR: join(this.root, 'tmp'),
      TMUX_TMPDIR: join(this.root, 'tmp'),
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      SHELL: '/bin/bash',
      FLYBRIDGE_TEST_SANDBOX: this.root,
    };
    this.exec('git', ['init', '-q', '-b', 'main']);
  }

  /** Paths are relative to the project. */
  write(path, content) {
    const file = resolve(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  read(path) {
    return readFileSync(resolve(this.project, path), 'utf8');
  }

  has(path) {
    return existsSync(resolve(this.project, path));
  }

  /** The paths under a folder that match. Agents make and remove files meanwhile, which `find` counts as a failure. */
  find(...args) {
    return spawnSync('find', args, { env: this.env, cwd: this.project, encoding: 'utf8' }).stdout;
  }

  exec(program, args) {
    return execFileSync(program, args, { env: this.env, cwd: this.project, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Runs the command line to its end. */
  flybridge(args, { env = {}, cwd = this.project } = {}) {
    return new Promise((done) => {
      const options = { env: { ...this.env, ...env }, cwd, maxBuffer: 2 ** 28 };
      execFile(process.execPath, [cli, ...args], options, (error, stdout, stderr) =>
        done({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  }

  /** Runs a command that must succeed, and gives its JSON. */
  async json(...args) {
    const { code, stdout, stderr } = await this.flybridge(['--json', ...args]);
    if (code !== 0) throw new Error(`flybridge ${args.join(' ')} failed: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Starts a command that prints one JSON line when it is ready and then keeps running, such as `daemon` or `demo`. */
  async serve(args, env = {}) {
    const child = spawn(process.execPath, [cli, '--json', ...args], { env: { ...this.env, ...env }, cwd: this.home });
    const served = { child, stderr: '', exited: once(child, 'close') };
    child.stderr.on('data', (text) => {
      served.stderr += text;
    });
    const [line] = await Promise.race([
      once(child.stdout, 'data'),
      served.exited.then(() => ['{"error":"it exited"}']),
    ]);
    const ready = JSON.parse(line);
    if (ready.error) throw new Error(`flybridge ${args.join(' ')}: ${ready.error} ${served.stderr}`);
    return Object.assign(served, ready);
  }

  async startDaemon(env = {}) {
    this.daemon = await this.serve(['daemon'], env);
    return this.daemon;
  }

  async stopDaemon(signal = 'SIGTERM') {
    this.daemon.child.kill(signal);
    await this.daemon.exited;
  }

  /** The live processes that came from this sandbox, known by a variable that they inherit. */
  processes() {
    const marker = `FLYBRIDGE_TEST_SANDBOX=${this.root}`;
    if (process.platform === 'darwin') {
      const lines = execFileSync('ps', ['-axEww', '-o', 'pid=,command='], {
        encoding: 'utf8',
        maxBuffer: 2 ** 28,
      }).split('\n');
      return lines
        .filter((line) => line.includes(marker))
        .map((line) => ({ pid: Number.parseInt(line, 10), command: line }));
    }
    return readdirSync('/proc').flatMap((pid) => {
      try {
        if (!/^\d+$/.test(pid) || !readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(marker)) return [];
        return [
          { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim() },
        ];
      } catch {
        return [];
      }
    });
  }

  async close() {
    for (let left = this.processes(); left.length > 0; left = this.processes()) {
      for (const { pid } of left) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It ended by itself.
        }
      }
      await sleep(20);
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
