// Stored v1 state as the app protocol shows it.
import { capabilities } from '../../protocol/bus.ts';
import { type AgentStatus, isLive, type Provider } from '../../protocol/device.ts';
import type { MachineLabel } from '../../protocol/gateway.ts';
import { limits } from '../../protocol/limits.ts';
import { clip, oneLine } from '../../protocol/text.ts';
import type { HostView, MachineView, SentCommand, SessionView, Status } from '../../protocol/views.ts';
import { fromJson } from '../store/tables.ts';
import type { CommandRow } from './delivery.ts';
import { OFFLINE } from './request-view.ts';
import type { Facts, Session } from './state.ts';

export const APP_NAMES: Record<Provider, string> = { claude: 'Claude Code', codex: 'Codex' };

const STATUSES: Record<Session['status'], Status> = {
  idle: 'idle',
  starting: 'working',
  working: 'working',
  waiting_for_user: 'waiting',
  waiting_for_approval: 'waiting',
  completed: 'done',
  failed: 'error',
  stopped: 'stopped',
  offline: 'idle',
  unknown: 'idle',
};

function hostView(agent: AgentStatus, isOnline: boolean): HostView {
  const { provider, mode, installed, authStatus, providerVersion, detail, capabilities: can } = agent;
  const problem = !installed ? 'It is not installed.' : authStatus === 'unauthenticated' ? 'It is signed out.' : '';
  return {
    id: provider,
    display_name: APP_NAMES[provider],
    // `native` would offer its set-up, which can be done only at the machine.
    kind: 'community',
    state: problem ? 'needs_setup' : mode === 'disabled' ? 'disabled' : 'connected',
    capabilities: capabilities({
      lifecycle_observation: true,
      approval_acceptance: can.canRelayApprovals,
      approval_rejection: can.canRelayApprovals,
      interrupt: can.canStop,
    }),
    version: providerVersion && oneLine(providerVersion, limits.labelChars),
    diagnostic: oneLine(detail ?? problem, limits.titleChars),
    startable: isOnline && can.canStartSession,
  };
}

export function machineView({ name, bridgeVersion }: MachineLabel, facts: Facts, isOnline: boolean): MachineView {
  return {
    name,
    version: bridgeVersion,
    pid: 0,
    home: '',
    deskUrl: '',
    appearance: 'system',
    demo: false,
    hosts: Object.values(facts.agents).map(({ value }) => hostView(value, isOnline)),
    link: { state: isOnline ? 'connected' : 'down' },
    problems: [],
    projects: Object.entries(facts.projects).flatMap(([id, { value }]) =>
      value ? { id, name: value.displayName } : [],
    ),
    plainV1: { policy: facts.policy },
  };
}

function limitationOf({ status }: Session, isOnline: boolean, hasRequest: boolean): string | undefined {
  if (!isOnline) return OFFLINE;
  if (hasRequest) return undefined;
  if (status === 'unknown') return 'The machine has not said how it stands.';
  return status === 'offline' ? 'It is no longer running on the machine.' : undefined;
}

export function sessionView(session: Session, facts: Facts, isOnline: boolean, hasRequest: boolean): SessionView {
  const { sessionId, projectId, provider, title, statusSince, updatedAt, unseen, queued, activityCount } = session;
  const project = facts.projects[projectId]?.value;
  const can = isOnline ? facts.agents[provider]?.value.capabilities : undefined;
  const isRunning = isLive(session) || hasRequest;
  return {
    id: sessionId,
    agent: provider,
    app: APP_NAMES[provider],
    origin: 'adapter',
    title,
    status: hasRequest ? 'waiting' : STATUSES[session.status],
    statusSince,
    updatedAt: updatedAt || statusSince,
    projectId,
    // No path is known, so the project's id stands in for one.
    workspace: project ? { root: projectId, project: projectId, name: project.displayName } : undefined,
    lastMessage: session.lastMessage?.value,
    limitation: limitationOf(session, isOnline, hasRequest),
    unseen: unseen && !hasRequest,
    queued,
    activityCount,
    can: {
      send: can !== undefined && (isRunning || (can.canResumeSession && session.status !== 'offline')),
      steer: can?.canSteerActiveTurn ?? false,
      images: can?.canAttachImages ?? false,
      stop: isRunning && (can?.canStop ?? false),
      effort: false,
      open: false,
      newSession: false,
      forget: !isRunning,
    },
  };
}

export function sentCommand(row: Pick<CommandRow, 'key' | 'created_at' | 'shown' | 'outcome'>): SentCommand {
  const shown = fromJson(row.shown);
  const outcome = row.outcome ? fromJson(row.outcome) : undefined;
  // What has not been taken keeps its whole text, for the person to send again.
  const detail = outcome?.status === 'done' ? clip(shown.detail, limits.labelChars) : shown.detail;
  return { ...shown, key: row.key, at: row.created_at, detail, outcome };
}
