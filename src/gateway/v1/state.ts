// What the gateway keeps of a plain v1 bridge's events.
import type { AgentStatus, EventPayload, ProjectSummary, Provider, SessionSummary } from '../../protocol/device.ts';
import type { MachineView } from '../../protocol/views.ts';

/** A value with the bridge's time for it, so that an event that comes late cannot undo a newer one. */
export interface Dated<Value> {
  at: number;
  value: Value;
}

export interface Facts {
  /** Of the newest hello, which lists all agents and projects. */
  helloAt: number;
  agents: Partial<Record<Provider, Dated<AgentStatus>>>;
  /** Null for one that was removed since that hello. */
  projects: Record<string, Dated<ProjectSummary | null>>;
  policy?: NonNullable<MachineView['plainV1']>['policy'];
}

export const noFacts = (): Facts => ({ helloAt: 0, agents: {}, projects: {} });

export interface Session extends Pick<SessionSummary, 'sessionId' | 'projectId' | 'provider' | 'status' | 'endedAt'> {
  title: string;
  /** The summary's own time, then its event's: together they order summaries. Both are 0 until one has come. */
  updatedAt: number;
  reportedAt: number;
  statusSince: number;
  unseen: boolean;
  lastMessage?: Dated<string>;
  /** The newest `needs_input`, until the session moves on. */
  neededInput?: string;
  queued: { id: number; text: string }[];
  activityCount: number;
}

export interface Approval extends Omit<EventPayload<'approval.requested'>, 'expiresAt'> {
  at: number;
  expiresAt: number;
}

/** The request's id in the app protocol. With the hash in it, an answer can reach only the preview that was shown. */
export function requestIdOf({ approvalId, previewHash }: Approval): string {
  return `${approvalId}.${previewHash}`;
}

export function approvalIdIn(requestId: string): string {
  return requestId.split('.')[0] ?? '';
}

/** A time from the future is taken for now, or one wrong clock would outrank every later event. */
export function bridgeTime(time: string): number {
  return Math.max(Math.min(Date.parse(time), Date.now()), 1);
}
