import {
  type AgentStatus,
  device,
  type EventPayload,
  PROVIDERS,
  type ProjectSummary,
  type Provider,
} from '../protocol/device.ts';
import { projectSummary } from '../protocol/project-summary.ts';
import type { SetupPlan } from '../protocol/views.ts';
import type { LinkContext } from './context.ts';
import { bridgeIdentity } from './identity.ts';
import type { SharedSessions } from './sessions.ts';

/** Asking an agent whether it is signed in starts a process, so a flapping link or a stream of probes must not. */
const PROBE_MS = 60_000;
/** Leaves room in a frame for the event and the ack around a list. */
const LIST_BYTES = device.frameBytes - 8192;
const MODES = { claude: 'cli-hooks', codex: 'app-server' } as const;

/** As many from the start of a list as fit. */
export function fitting<T>(list: T[], bytes: number = LIST_BYTES): T[] {
  let left = bytes;
  return list.filter((each) => {
    left -= Buffer.byteLength(JSON.stringify(each)) + 1;
    return left >= 0;
  });
}

/** What this machine has: its agents and projects. Tells the gateway when they change. */
export class Inventory {
  readonly #link: LinkContext;
  readonly #sessions: SharedSessions;
  readonly #plans = new Map<Provider, SetupPlan | undefined>();
  readonly #toldAgents = new Map<Provider, string>();
  #probe?: { at: number; done: Promise<void> };

  constructor(link: LinkContext, sessions: SharedSessions) {
    this.#link = link;
    this.#sessions = sessions;
    const { core, outbox, onClose } = link;
    let known = core.projects.list();
    onClose(
      core.projects.changed.on(() => {
        const now = core.projects.list();
        for (const each of now) if (!known.includes(each)) outbox.post('project.registered', projectSummary(each));
        for (const each of known) if (!now.includes(each)) outbox.post('project.removed', { projectId: each.id });
        known = now;
      }),
    );
    onClose(core.cards.changed.on(() => this.#tellAgents()));
    onClose(core.settings.changed.on(() => this.#tellAgents()));
  }

  projects(): ProjectSummary[] {
    return fitting(this.#link.core.projects.list().map(projectSummary));
  }

  /** `refresh` looks at the agents again, if the last look is old. Sessions are shed first to fit the frame. */
  async hello(refresh: boolean): Promise<EventPayload<'device.hello'>> {
    if (!this.#probe || (refresh && Date.now() - this.#probe.at > PROBE_MS))
      this.#probe = { at: Date.now(), done: this.#probeAgents() };
    await this.#probe.done;
    const projects = this.projects();
    const room = LIST_BYTES - Buffer.byteLength(JSON.stringify(projects));
    const sessions = fitting(this.#sessions.summaries().slice(0, device.helloSessions), room);
    return { ...bridgeIdentity, agents: PROVIDERS.map((provider) => this.#status(provider)), projects, sessions };
  }

  async #probeAgents(): Promise<void> {
    const planOf = async (provider: Provider) => (await this.#link.core.hosts.get(provider)?.setup())?.plan();
    await Promise.all(
      PROVIDERS.map(async (provider) => this.#plans.set(provider, await planOf(provider).catch(() => undefined))),
    );
    this.#tellAgents();
  }

  #tellAgents(): void {
    for (const provider of this.#plans.keys()) {
      const status = this.#status(provider);
      const before = this.#toldAgents.get(provider);
      this.#toldAgents.set(provider, JSON.stringify(status));
      if (before !== undefined && before !== JSON.stringify(status))
        this.#link.outbox.sendNow('agent.connection', status);
    }
  }

  #status(provider: Provider): AgentStatus {
    const { core, scrubber } = this.#link;
    const { installed = false, problem } = this.#plans.get(provider) ?? {};
    const card = core.cards.list().find(({ id }) => id === provider);
    const terminals = installed && card?.state === 'connected';
    const detail = problem ?? (terminals ? undefined : card?.diagnostic);
    return {
      provider,
      mode: installed ? MODES[provider] : 'disabled',
      installed,
      providerVersion: card?.version,
      authStatus: !installed ? 'unknown' : problem ? 'unauthenticated' : 'authenticated',
      capabilities: {
        canStartSession: installed,
        canResumeSession: installed,
        canSteerActiveTurn: installed,
        canReceiveLiveExternalMessages: terminals,
        canRelayApprovals: installed,
        canStop: installed,
        canAttachImages: installed,
        canListSessions: terminals,
      },
      detail: detail && scrubber.prose(detail, device.ackMessageChars),
    };
  }
}
