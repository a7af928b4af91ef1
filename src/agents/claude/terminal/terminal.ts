import type { AgentContext, Controls, Facts, SessionHandle } from '../../../core/agent.ts';
import { limits } from '../../../protocol/limits.ts';
import { oneLine } from '../../../protocol/text.ts';
import { isOlder } from '../../../protocol/versions.ts';
import type { Status } from '../../../protocol/views.ts';
import { EFFORTS } from '../efforts.ts';
import { identityOf, modeOf } from '../host.ts';
import type { Report } from '../plugin/wire.ts';
import type { Registration } from '../registry.ts';
import type { HeldHook } from './held-hook.ts';
import type { ModLink } from './mod-link.ts';
import { Prompts } from './prompts.ts';
import { Transcript, transcriptPathOf } from './transcript.ts';

/** A wait that no hook has explained by then is shown as one that only the terminal can answer. */
const UNEXPLAINED_MS = 2500;
/** A mod needs a moment to connect, and more after our own restart. */
const MOD_EXPECTED_MS = 3000;
/** Claude Code writes its transcript a little after it reports the end of a turn. */
const TRANSCRIPT_LAG_MS = 400;
const FIRST_VERSION_WITH_MODS = '2.1.287';
const HELD_BY_ESC =
  'It was interrupted in its terminal. Claude Code takes messages from Flybridge again once you have sent one there.';

/** One conversation in one of the user's terminals. The mod is believed where there is one, else the registry. */
export class Terminal {
  readonly #nativeId: string;
  readonly #session: SessionHandle;
  readonly #prompts: Prompts;
  readonly #timers = new Map<string, NodeJS.Timeout>();
  /** A conversation can be resumed in a second terminal while the first has it open. */
  readonly #reports = new Map<ModLink, Report>();
  #registration?: Registration;
  #mod?: { link: ModLink; report: Report };
  #transcript?: Transcript;
  #hookMode?: string;
  #unexplainedKey?: string;

  constructor(context: AgentContext, nativeId: string) {
    this.#nativeId = nativeId;
    this.#session = context.open(identityOf(nativeId, 'terminal'), {});
    this.#prompts = new Prompts(this.#session, () => this.#watchForUnexplainedWait());
    this.#expectMod();
  }

  get hasMod(): boolean {
    return this.#mod !== undefined;
  }

  get isOver(): boolean {
    return !this.#mod && !this.#registration;
  }

  setRegistration(registration: Registration | undefined): void {
    const before = this.#registration;
    this.#registration = registration;
    if (!registration || JSON.stringify(before) === JSON.stringify(registration)) return;
    const lagging = !this.#mod && before && before.status !== 'idle' && registration.status === 'idle';
    if (lagging) this.#after('transcript', TRANSCRIPT_LAG_MS, () => this.#update());
    this.#update();
  }

  takeReport(link: ModLink, report: Report): void {
    this.#reports.set(link, report);
    this.#chooseMod();
    this.#update();
  }

  loseMod(link: ModLink): void {
    if (!this.#reports.delete(link)) return;
    this.#chooseMod();
    if (this.#mod) this.#update();
    else this.#expectMod();
  }

  takeHook(hook: HeldHook): void {
    this.#hookMode = hook.call.payload.permission_mode;
    this.#update();
    this.#prompts.add(hook);
  }

  end(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#transcript?.close();
    this.#prompts.close(this.isOver);
    this.#session.report({ type: 'ended' });
  }

  /** Follows the same terminal as before, unless it is idle and another is not. */
  #chooseMod(): void {
    const before = this.#mod;
    const mods = [...this.#reports].map(([link, report]) => ({ link, report }));
    const active = mods.filter(({ report }) => report.status !== 'idle');
    const candidates = active.length > 0 ? active : mods;
    const mod = candidates.find(({ link }) => link === before?.link) ?? candidates[0];
    this.#mod = mod;
    if (mod?.link === before?.link && mod?.report.heldByEsc === before?.report.heldByEsc) return;
    this.#session.setControls(mod ? this.#controls(mod.link, mod.report) : {});
  }

  #controls(link: ModLink, { heldByEsc }: Report): Controls {
    const messages: Controls = {
      send: ({ text }) => link.order({ type: 'submit', text, steer: false }),
      steer: ({ text }) => link.order({ type: 'submit', text, steer: true }),
    };
    return {
      ...(!heldByEsc && messages),
      setEffort: (level) => link.order({ type: 'effort', level }),
      stop: async () => {
        this.#prompts.stopping = true;
        await link.order({ type: 'stop' }).finally(() => (this.#prompts.stopping = false));
      },
    };
  }

  #expectMod(): void {
    this.#after('mod', MOD_EXPECTED_MS, () => this.#update());
  }

  #update(): void {
    const report = this.#mod?.report;
    const cwd = report?.cwd ?? this.#registration?.cwd;
    if (cwd === undefined) return;
    const path = report?.transcriptPath ?? this.#transcript?.path ?? transcriptPathOf(cwd, this.#nativeId);
    const isNew = !this.#transcript;
    if (this.#transcript?.path !== path) {
      this.#transcript?.close();
      this.#transcript = new Transcript(path, cwd, () => this.#update());
    }
    const entries = this.#transcript.read();
    // Messages go before the status that they explain, but a session must have a status before it can have any.
    if (isNew) this.#publish(cwd, this.#transcript);
    for (const entry of entries) this.#session.report({ type: 'activity', ...entry });
    this.#publish(cwd, this.#transcript);
    this.#prompts.review({ waiting: this.#isWaiting, mod: this.#mod, modExpected: this.#timers.has('mod') });
    this.#watchForUnexplainedWait();
  }

  /** Whether it waits for a person. A menu that the person opened does not count. */
  get #isWaiting(): boolean {
    const source = this.#mod?.report ?? this.#registration;
    return source?.status === 'waiting' && source.waitingFor !== 'dialog open';
  }

  #publish(cwd: string, transcript: Transcript): void {
    const report = this.#mod?.report;
    const registration = this.#registration;
    // A turn from before this process began belongs to the conversation that it resumed, and is no news.
    const written =
      (transcript.lastTurn?.endedAt ?? 0) > (registration?.startedAt ?? 0) ? transcript.lastTurn : undefined;
    const lastTurn = report ? report.lastTurn : written;
    // Waiting is never reported as such: a session waits when it has a request that can be shown.
    const busy =
      report?.turnIsRunning ||
      this.#isWaiting ||
      (report ?? registration)?.status === 'busy' ||
      this.#timers.has('transcript');
    const status: Status = busy ? 'working' : (lastTurn?.outcome ?? 'idle');
    const at = busy ? undefined : (lastTurn?.endedAt ?? registration?.startedAt);
    const named = registration?.nameSource === 'user' ? registration.name : undefined;
    const mode = report?.mode ?? this.#hookMode;
    const { level, setAt = 0, byUs } = report?.effort ?? {};
    const facts: Facts = {
      cwd,
      title: oneLine(named ?? transcript.firstPrompt ?? report?.firstPrompt ?? '', limits.derivedTitleChars),
      mode: mode === undefined ? undefined : modeOf(mode),
      effort: !byUs && transcript.effort && transcript.effort.usedAt > setAt ? transcript.effort.level : level,
      efforts: report ? EFFORTS : [],
      limitation: this.#whyLimited(),
      ...(status === 'done' && lastTurn?.answer && { lastMessage: lastTurn.answer }),
    };
    this.#session.report({ type: 'state', status, at, facts });
  }

  #whyLimited(): string | undefined {
    if (this.#mod) return this.#mod.report.heldByEsc ? HELD_BY_ESC : undefined;
    if (this.#timers.has('mod')) return undefined;
    const version = this.#registration?.version ?? FIRST_VERSION_WITH_MODS;
    if (isOlder(version, FIRST_VERSION_WITH_MODS)) {
      return `Messages, stop and effort need Claude Code ${FIRST_VERSION_WITH_MODS} or newer, and this is ${version}.`;
    }
    if (this.#hookMode !== undefined)
      return 'Messages, stop and effort need the plugin’s mod, and mods are turned off in this terminal.';
    return 'The Flybridge plugin is not running in this terminal. It was opened before set-up (run /reload-plugins in it), or with plugins off.';
  }

  #watchForUnexplainedWait(): void {
    if (this.#isWaiting && !this.#prompts.anyShown) {
      if (!this.#timers.has('wait') && !this.#unexplainedKey)
        this.#after('wait', UNEXPLAINED_MS, () => this.#showUnexplainedWait());
      return;
    }
    clearTimeout(this.#timers.get('wait'));
    this.#timers.delete('wait');
    if (this.#unexplainedKey) this.#session.report({ type: 'settled', key: this.#unexplainedKey });
    this.#unexplainedKey = undefined;
  }

  #showUnexplainedWait(): void {
    const key = `wait ${this.#registration?.statusUpdatedAt ?? Date.now()}`;
    const why = 'This prompt did not reach Flybridge. Answer it in its terminal.';
    const respond = (): Promise<void> => Promise.reject(new Error(why));
    this.#unexplainedKey = key;
    const can = { allow: false, deny: false, note: false };
    this.#session.report({ type: 'asked', ask: { key, action: { kind: 'unknown' }, input: null, can, respond } });
    this.#session.report({ type: 'out_of_reach', key, why });
  }

  #after(name: string, milliseconds: number, run: () => void): void {
    clearTimeout(this.#timers.get(name));
    const timer = setTimeout(() => {
      this.#timers.delete(name);
      run();
    }, milliseconds);
    this.#timers.set(name, timer);
  }
}
