import { setTimeout as sleep } from 'node:timers/promises';
import { until } from './until.ts';

let count = 0;

/** A program in a real terminal, through a sandbox's own tmux server. */
export class Terminal {
  #name = `terminal-${++count}`;
  #sandbox;

  constructor(sandbox, command) {
    this.#sandbox = sandbox;
    // Otherwise the server exits with its last session, and the next one could find it half gone.
    this.#tmux(
      'set-option',
      '-s',
      'exit-empty',
      'off',
      ';',
      'new-session',
      '-d',
      '-s',
      this.#name,
      '-x',
      '160',
      '-y',
      '50',
      '-c',
      sandbox.project,
      `exec ${command}`,
    );
    this.pid = Number(this.#tmux('display-message', '-p', '-t', this.#name, '#{pane_pid}'));
  }

  screen() {
    return this.#tmux('capture-pane', '-p', '-t', this.#name);
  }

  shows(pattern) {
    return until(
      () => pattern.test(this.screen()),
      () => `${pattern} on the screen:\n${this.screen()}`,
    );
  }

  stopsShowing(pattern) {
    return until(
      () => !pattern.test(this.screen()),
      () => `${pattern} to leave the screen:\n${this.screen()}`,
    );
  }

  press(key) {
    this.#tmux('send-keys', '-t', this.#name, key);
  }

  /** A dialog ignores keys for a moment after it opens, so that typing cannot answer it. */
  async answer(dialog, key) {
    await this.shows(dialog);
    await until(
      async () => {
        this.press(key);
        for (let look = 0; look < 40 && dialog.test(this.screen()); look++) await sleep(25);
        return !dialog.test(this.screen());
      },
      () => `${dialog} to take ${key}:\n${this.screen()}`,
    );
  }

  async type(text) {
    // Pasted, because Codex takes fast typing for a paste, and the Enter after it for a line break.
    this.#tmux('set-buffer', text, ';', 'paste-buffer', '-p', '-t', this.#name);
    await until(
      () => this.screen().includes(text),
      () => `"${text}" on the screen:\n${this.screen()}`,
    );
  }

  async submit(text) {
    await this.type(text);
    this.press('Enter');
  }

  close() {
    try {
      this.#tmux('kill-session', '-t', this.#name);
    } catch {
      // Its program has already ended.
    }
  }

  #tmux(...args) {
    return this.#sandbox.exec('tmux', args);
  }
}
