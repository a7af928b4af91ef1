import { limits } from '../protocol/limits.ts';
import { clip } from '../protocol/text.ts';
import { type Activity, isMidTurn, type SessionView, type Status, type Workspace } from '../protocol/views.ts';
import type { Controls, Facts, SessionIdentity } from './agent.ts';
import type { QueuedMessage } from './ports.ts';
import type { Request } from './request.ts';

/** One row of the session table. */
export class Session {
  readonly id: string;
  identity: SessionIdentity;
  controls: Controls;
  facts: Facts = {};
  workspace?: Workspace;
  projectId?: string;
  /** What the agent last said. `status` also takes the requests into account. */
  reported: Status = 'idle';
  status: Status = 'idle';
  statusSince = 0;
  /** Negative until it has first been published. */
  updatedAt = -1;
  /** The end of the newest turn that a person has looked at. */
  seenUpTo = 0;
  readonly requests = new Map<string, Request>();
  queue: QueuedMessage[] = [];
  activity: Activity[] = [];
  #activityChars = 0;

  constructor(identity: SessionIdentity, controls: Controls) {
    this.id = identity.id;
    this.identity = identity;
    this.controls = controls;
  }

  get app(): string {
    return this.facts.app ?? this.identity.app;
  }

  get title(): string {
    return this.facts.title ?? '';
  }

  get focusUri(): string | undefined {
    return this.facts.focusUri;
  }

  /** A plan can wait for approval after its turn has ended, so this is not the same as `status` being mid-turn. */
  get turnIsRunning(): boolean {
    return isMidTurn(this.reported);
  }

  get activityCount(): number {
    return this.activity.at(-1)?.number ?? 0;
  }

  addActivity({ kind, text, at }: Omit<Activity, 'number'>): void {
    const entry = { number: this.activityCount + 1, at, kind, text: clip(text, limits.activityEntryChars) };
    this.activity.push(entry);
    this.#activityChars += entry.text.length;
    while (this.activity.length > limits.activityEntries || this.#activityChars > limits.activityChars) {
      this.#activityChars -= this.activity.shift()?.text.length ?? 0;
    }
  }

  view(): SessionView {
    const { controls, status, identity } = this;
    return {
      ...this.facts,
      id: this.id,
      agent: identity.agent,
      app: this.app,
      origin: identity.origin,
      title: this.title,
      status,
      statusSince: this.statusSince,
      updatedAt: this.updatedAt,
      workspace: this.workspace,
      projectId: this.projectId,
      unseen: (status === 'done' || status === 'error') && this.statusSince > this.seenUpTo,
      queued: this.queue.map(({ id, text }) => ({ id, text: clip(text, limits.lastMessageChars) })),
      activityCount: this.activityCount,
      can: {
        send: controls.send !== undefined,
        steer: controls.steer !== undefined && this.turnIsRunning,
        images: controls.takesImages === true,
        stop: controls.stop !== undefined && this.turnIsRunning,
        effort: controls.setEffort !== undefined && this.facts.efforts?.length !== 0,
        open: controls.open !== undefined,
        newSession: controls.newSession !== undefined,
        forget: identity.origin === 'started' && !this.turnIsRunning,
      },
    };
  }
}
