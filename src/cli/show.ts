import { age, oneLine, visible } from '../protocol/text.ts';
import type { Question, RequestView } from '../protocol/views.ts';
import { type Connection, withDaemon } from './client.ts';
import { findRequest, shortRequestId } from './ids.ts';
import { print, styled } from './output.ts';

function questionText({ text, options, multiple }: Question): string {
  const choices = options.map(
    ({ label, description }, at) => `  ${at + 1}. ${label}${description && `: ${description}`}`,
  );
  return visible([text + (multiple ? ' (choose any)' : ''), ...choices].join('\n'));
}

function diffLine(line: string): string {
  return styled(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : undefined, line);
}

/** A request in full. Every line of the agent's text is set behind a bar, so none can pass for one of ours. */
export function requestText({ mirror }: Connection, request: RequestView, detail: string): string {
  const session = mirror.sessions.get(request.sessionId);
  const from = [
    session?.app,
    request.subagent && `subagent ${request.subagent}`,
    session?.workspace?.name,
    session?.title,
  ];
  const body =
    request.questions?.map(questionText).join('\n\n') ?? visible(detail.replace(/\n$/, '') || request.preview);
  const lines = body.split('\n').map((line) => (request.kind === 'edit' ? diffLine(line) : line));
  const notes = request.notes.flatMap((note) => visible(note).split('\n')).map((line) => styled('dim', line));
  return [
    `${styled('bold', visible(request.heading))}  ${shortRequestId(request.id)}  ${age(Date.now() - request.createdAt)} ago`,
    styled('dim', oneLine(from.filter(Boolean).join(' · '), 200)),
    ...[...lines, ...notes].map((line) => `${styled('dim', '│')} ${line}`),
    styled(request.tier === 'C' ? 'red' : 'dim', visible([`Tier ${request.tier}`, ...request.reasons].join(' · '))),
    request.can.allowForSession && styled('dim', `--session also allows: ${visible(request.can.allowForSession)}`),
    request.limitation,
  ]
    .filter(Boolean)
    .join('\n');
}

export function show(id: string | undefined): Promise<void> {
  return withDaemon(async (daemon) => {
    const request = findRequest(daemon.mirror, id);
    const detail = await daemon.app.wholeDetail(request);
    print({ ...request, detail }, () => requestText(daemon, request, detail));
  });
}
