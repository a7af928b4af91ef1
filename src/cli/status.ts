import type { Mirror } from '../protocol/app-client.ts';
import { age, plain } from '../protocol/text.ts';
import { busSession, type LinkView, type SessionView, type Status, statusLabels } from '../protocol/views.ts';
import { withDaemon } from './client.ts';
import { shortRequestId, shortSessionIds } from './ids.ts';
import { print, type Style, styled, wantsJson } from './output.ts';
import { type Cell, table } from './table.ts';

const STYLES: Record<Status, Style | undefined> = {
  waiting: 'yellow',
  error: 'red',
  done: 'green',
  working: 'blue',
  thinking: 'blue',
  stopped: undefined,
  idle: 'dim',
};

function newestFirst({ sessions }: Mirror): SessionView[] {
  return [...sessions.values()].sort((a, b) => b.updatedAt - a.updatedAt);
}

function document(mirror: Mirror): object {
  const { deskUrl, hosts, problems, link, projects } = mirror.machine;
  return {
    sessions: newestFirst(mirror).map((session) => ({ ...busSession(session), ...session })),
    requests: [...mirror.requests.values()],
    link,
    projects,
    deskUrl,
    hosts,
    problems,
  };
}

function requestTable({ requests, sessions }: Mirror, shortIds: Map<string, string>, now: number): string {
  const rows = [...requests.values()].map((request): Cell[] => [
    [shortRequestId(request.id), 'yellow'],
    shortIds.get(request.sessionId) ?? '',
    sessions.get(request.sessionId)?.workspace?.name ?? '',
    [request.tier, request.tier === 'C' ? 'red' : undefined],
    age(now - request.createdAt),
    // Folded into a space, a line break would make two commands read as one.
    request.preview.replaceAll('\n', ' ⏎ '),
  ]);
  return table(['REQUEST', 'SESSION', 'PROJECT', 'TIER', 'AGE', 'ASKS'], rows);
}

function sessionTable(mirror: Mirror, shortIds: Map<string, string>, now: number): string {
  const rows = newestFirst(mirror).map(({ id, status, statusSince, workspace, mode, title, app }): Cell[] => [
    shortIds.get(id) ?? id,
    [statusLabels[status].toLowerCase(), STYLES[status]],
    age(now - statusSince),
    workspace ? workspace.name + (workspace.branch ? ` (${workspace.branch})` : '') : '',
    mode?.label.toLowerCase() ?? '',
    title || [app, 'dim'],
  ]);
  return table(['SESSION', 'STATE', 'FOR', 'PROJECT', 'MODE', 'TITLE'], rows);
}

function linkNote({ state, gateway, detail }: LinkView): string[] {
  return state === 'unpaired' ? [] : [`Gateway${gateway ? ` ${gateway}` : ''}: ${state}.${detail ? ` ${detail}` : ''}`];
}

function text(mirror: Mirror): string {
  const { machine, sessions, requests } = mirror;
  const now = Date.now();
  const shortIds = shortSessionIds([...sessions.keys()]);
  const hostNotes = machine.hosts
    .filter(
      ({ kind, state }) => kind === 'native' && state !== 'connected' && (sessions.size === 0 || state !== 'disabled'),
    )
    .map((host) => `${host.display_name}: ${host.diagnostic}`);
  const limitations = [...sessions.values()]
    .filter(({ limitation }) => limitation)
    .map(({ id, limitation }) => `${shortIds.get(id)}: ${limitation}`);
  return [
    machine.demo && 'Demo: these are sample sessions.',
    ...machine.problems.map((problem) => styled('yellow', plain(problem))),
    requests.size > 0 && requestTable(mirror, shortIds, now),
    sessions.size > 0
      ? sessionTable(mirror, shortIds, now)
      : 'No sessions. Open claude or codex in a terminal, or use flybridge run.',
    styled(
      'dim',
      plain([...limitations, ...hostNotes, ...linkNote(machine.link), `Page: ${machine.deskUrl}`].join('\n')),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function status({ watch }: { watch?: boolean }): Promise<void> {
  return withDaemon(async (daemon) => {
    const redraws = watch && process.stdout.isTTY && !wantsJson();
    let latest = daemon.mirror;
    const draw = (mirror = latest): void => {
      latest = mirror;
      print(wantsJson() && document(mirror), () => (redraws ? overScreen(text(mirror)) : text(mirror)));
    };
    draw();
    if (!watch) return;

    daemon.onChange = draw;
    process.stdout.on('error', () => process.exit());
    // Ages move on even when nothing happens.
    if (redraws) setInterval(draw, 1000).unref();
    await daemon.closed;
    throw new Error('The daemon has stopped.');
  });
}

/** Draws over what is there, line by line, which does not flicker as clearing first would. */
function overScreen(content: string): string {
  const lines = content.split('\n').slice(0, process.stdout.rows - 1);
  return `\u001b[H${lines.join('\u001b[K\n')}\u001b[J`;
}
