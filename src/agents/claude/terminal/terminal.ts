import type { AgentContext, Controls, Facts, SessionHandle } from '../../../core/agent.ts';
import { limits } from '../../../protocol/limits.ts';
import { oneLine } from '../../../protocol/text.ts';
import type { Status } from '../../../protocol/views.ts';
import { EFFORTS, identityOf, modeOf } from '../host.ts';
import type { Report } from '../plugin/wire.ts';
import type { Registration } from '../registry.ts';
import type { HeldHook } from './held-hook.ts';
import type { ModLink } from './mod-link.ts';
import { Prompts } from './prompts.ts';
import { readTranscript, type Transcript, transcriptPathOf } from './transcript.ts';

/** A wait that no hook has explained by then is shown as one that only the terminal can answer. */
const UNEXPLAINED_MS = 2500;
/** A mod needs a moment to connect, and more after our own restart. */
const MOD_EXPECTED_MS = 3000;
/** Claude Code writes its transcript a little after it reports a change of status. */
const TRANSCRIPT_LAG_MS = 300;
const FIRST_VERSION_WITH_MODS = '2.1.287';

/** One conversation in one of the user's terminals. The mod is believed where there is one, else the registry. */
export class Terminal {
  readonly #nativeId: string;
  readonly #session: SessionHandle;
  readonly #prompts: Prompts;
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #registration?: Registration;
  #mod?: { link: ModLink; report: Report };
  #modIsOverdue = false;
  #activityUpTo = 0;
  #transcriptUpTo = 0;
  #firstPrompt?: string;
  #lastTurn: Transcript['lastTurn'];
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
    if (this.#mod) this.#publish();
    else if (before && registration.status === 'idle')
      this.#after('transcript', TRANSCRIPT_LAG_MS, () => this.#catchUp());
    else this.#catchUp();
    this.#reviewPrompts();
  }

  /** Returns the number of the last activity entry held. */
  takeReport(link: ModLink, report: Report): number {
    const first = this.#mod?.link !== link;
    const failed =
      report.lastTurn?.outcome === 'error' && report.lastTurn.endedAt !== this.#mod?.report.lastTurn?.endedAt;
    if (failed && !first) this.#after('failure', TRANSCRIPT_LAG_MS, () => this.#explainFailure(report));
    this.#mod = { link, report };
    if (first) {
      this.#activityUpTo = 0;
      this.#session.setControls(this.#controls(link));
      if (!this.#registration) this.#readTranscript(report.transcriptPath, report.cwd);
    }
    const fresh =
      report.activityAfter > this.#activityUpTo
        ? []
        : report.activity.filter(({ number }) => number > this.#activityUpTo);
    this.#firstPrompt ??= fresh.find(({ kind }) => kind === 'user')?.text;
    this.#activityUpTo = fresh.at(-1)?.number ?? this.#activityUpTo;
    // Messages go before the status that they explain. A session must have a status before it can have any.
    if (first) this.#publish();
    for (const entry of fresh)
      if (entry.at > this.#transcriptUpTo) this.#session.report({ type: 'activity', ...entry });
    this.#publish();
    this.#reviewPrompts();
    return this.#activityUpTo;
  }

  loseMod(link: ModLink): void {
    if (this.#mod?.link !== link) return;
    this.#lastTurn = this.#mod.report.lastTurn;
    this.#mod = undefined;
    this.#transcriptUpTo = Date.now();
    this.#session.setControls({});
    this.#expectMod();
  }

  takeHook(hook: HeldHook): void {
    this.#hookMode = hook.call.payload.permission_mode;
    if (!this.#mod) this.#publish();
    this.#prompts.add(hook);
  }

  end(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#prompts.close(this.isOver);
    this.#session.report({ type: 'ended' });
  }

  #controls(link: ModLink): Controls {
    return {
      send: ({ text }) => link.order({ type: 'submit', text, steer: false }),
      steer: ({ text }) => link.order({ type: 'submit', text, steer: true }),
      stop: () => link.order({ type: 'stop' }),
      setEffort: (level) => link.order({ type: 'effort', level }),
    };
  }

  #expectMod(): void {
    this.#modIsOverdue = false;
    this.#after('mod', MOD_EXPECTED_MS, () => {
      this.#modIsOverdue = true;
      if (!this.#mod) this.#catchUp();
    });
  }

  #catchUp(): void {
    if (!this.#registration || this.#mod) return;
    this.#readTranscript(undefined, this.#registration.cwd);
    this.#publish();
  }

  #readTranscript(path: string | undefined, cwd: string): void {
    const { firstPrompt, recent, lastTurn } = readTranscript(path ?? transcriptPathOf(cwd, this.#nativeId), cwd);
    this.#firstPrompt ??= firstPrompt;
    // A turn from before this process began belongs to the conversation that it resumed, and is no news.
    this.#lastTurn =
      lastTurn && lastTurn.endedAt > (this.#registration?.startedAt ?? Date.now()) ? lastTurn : undefined;
    if (this.#transcriptUpTo === 0) this.#publish();
    for (const entry of recent)
      if (entry.at > this.#transcriptUpTo) this.#session.report({ type: 'activity', ...entry });
    this.#transcriptUpTo = Math.max(this.#transcriptUpTo, recent.at(-1)?.at ?? 0);
  }

  #explainFailure({ transcriptPath, cwd }: Report): void {
    const last = readTranscript(transcriptPath ?? '', cwd).recent.at(-1);
    if (last?.kind === 'error') this.#session.report({ type: 'activity', ...last });
  }

  /** Whether it waits for a person. A menu that the person opened does not count. */
  get #isWaiting(): boolean {
    const source = this.#mod?.report ?? this.#registration;
    return source?.status === 'waiting' && source.waitingFor !== 'dialog open';
  }

  #publish(): void {
    const report = this.#mod?.report;
    const registration = this.#registration;
    const startedAt = report?.turnStartedAt;
    const lastTurn = report ? report.lastTurn : this.#lastTurn;
    // Waiting is never reported as such: a session waits when it has a request that can be shown.
    const busy = startedAt !== undefined || this.#isWaiting || (report ?? registration)?.status === 'busy';
    const status: Status = busy ? 'working' : (lastTurn?.outcome ?? 'idle');
    const at = busy ? undefined : (lastTurn?.endedAt ?? registration?.startedAt);
    const named = registration?.nameSource === 'user' ? registration.name : undefined;
    const mode = report?.mode ?? this.#hookMode;
    const facts: Facts = {
      cwd: report?.cwd ?? registration?.cwd,
      title: oneLine(named ?? this.#firstPrompt ?? '', limits.derivedTitleChars),
      mode: mode === undefined ? undefined : modeOf(mode),
      effort: report?.effort ?? undefined,
      efforts: report && report.effort !== null ? EFFORTS : [],
      limitation: !report && this.#modIsOverdue ? this.#whyLimited() : undefined,
    };
    this.#session.report({ type: 'state', status, at, facts });
  }

  #whyLimited(): string {
    const version = this.#registration?.version ?? FIRST_VERSION_WITH_MODS;
    if (version.localeCompare(FIRST_VERSION_WITH_MODS, 'en', { numeric: true }) < 0) {
      return `Messages, stop and effort need Claude Code ${FIRST_VERSION_WITH_MODS} or newer, and this is ${version}.`;
    }
    if (this.#hookMode !== undefined)
      return 'Messages, stop and effort need the plugin’s mod, and mods are turned off in this terminal.';
    return 'The Flybridge plugin is not running in this terminal. It was opened before set-up (run /reload-plugins in it), or with plugins off.';
  }

  #reviewPrompts(): void {
    this.#prompts.review({ waiting: this.#isWaiting, mod: this.#mod });
    this.#watchForUnexplainedWait();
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
