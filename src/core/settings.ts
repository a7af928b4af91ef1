import {
  type BusConfig,
  busConfigKeys,
  type Config,
  type ConfigFile,
  type ConfigUpdate,
  withDefaults,
} from '../protocol/config.ts';
import { messageOf } from '../protocol/text.ts';
import type { Ports } from './ports.ts';
import { Signal } from './signal.ts';

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The config in force. It changes only once the file has. */
export class Settings {
  readonly changed = new Signal();
  readonly problemChanged = new Signal();
  config: Config;
  frontmostApp?: string;
  /** What is wrong with the file. The last good settings stay in force meanwhile. */
  problem?: string;
  readonly #ports: Ports;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(ports: Ports, lastGood: ConfigFile) {
    this.#ports = ports;
    this.config = withDefaults(lastGood);
  }

  /** Adapters that the config does not name work on first contact. */
  isEnabled(adapterId: string): boolean {
    return this.config.adapters[adapterId]?.enabled !== false;
  }

  busConfig(): BusConfig {
    const shared = Object.fromEntries(busConfigKeys.map((key) => [key, this.config[key]])) as BusConfig;
    return { ...shared, frontmost_app: this.frontmostApp };
  }

  reload(): Promise<void> {
    return this.#inTurn(async () => {
      let file: ConfigFile;
      try {
        file = await this.#ports.configStorage.read();
      } catch (error) {
        this.#setProblem(messageOf(error));
        return;
      }
      this.#adopt(file, false);
    });
  }

  /** Omitted keys keep their values, except the pin, which v0 clients clear by omitting it. */
  update({ frontmost_app: frontmostApp, pinned_focus: pin, ...update }: ConfigUpdate): Promise<void> {
    return this.#inTurn(async () => {
      const { config } = this;
      const wanted = withDefaults({
        ...config,
        ...update,
        pinned_focus: pin ?? undefined,
        state_colors: { ...config.state_colors, ...update.state_colors },
        adapters: { ...config.adapters, ...update.adapters },
      });
      const keys = busConfigKeys.filter((key) => !same(wanted[key], config[key]));
      const changes: ConfigFile = Object.fromEntries(keys.map((key) => [key, wanted[key]]));
      // A default that got into the file would read as the owner's decision, and set-up would never be offered.
      changes.adapters &&= Object.fromEntries(
        Object.entries(wanted.adapters).filter(([id, consent]) => !same(consent, config.adapters[id])),
      );
      // A named preset implies its colours. Custom ones must be in the file, or they would be gone at the next start.
      if (wanted.lighting_preset !== 'custom') delete changes.state_colors;
      else if (changes.lighting_preset) changes.state_colors = wanted.state_colors;
      const file = await this.#ports.configStorage.write(changes);
      if (frontmostApp !== undefined) this.frontmostApp = frontmostApp ?? undefined;
      this.#adopt(file, true);
    });
  }

  setEnabled(adapterId: string, enabled: boolean): Promise<void> {
    return this.#inTurn(async () => {
      this.#adopt(await this.#ports.configStorage.write({ adapters: { [adapterId]: { enabled } } }), true);
    });
  }

  #adopt(file: ConfigFile, announce: boolean): void {
    const before = this.config;
    this.config = withDefaults(file);
    this.#setProblem(undefined);
    if (announce || !same(before, this.config)) this.changed.emit();
  }

  #setProblem(problem: string | undefined): void {
    if (problem === this.problem) return;
    this.problem = problem;
    if (problem) this.#ports.warn(problem);
    this.problemChanged.emit();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }
}
