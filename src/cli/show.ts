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

/** For the agent's words in one of our own lines, which a line break must not split. */
function inline(text: string): string {
  return visible(text).replaceAll('\n', '⟨U+000A⟩');
}

function diffLine(line: string): string {
  return styled(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : undefined, line);
}

/** A request in full. Every line of what is asked is set behind a bar, so none can pass for one of ours. */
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
  return [
    `${styled('bold', inline(request.heading))}  ${shortRequestId(request.id)}  ${age(Date.now() - request.createdAt)} ago`,
    styled('dim', oneLine(from.filter(Boolean).join(' · '), 200)),
    ...lines.map((line) => `${styled('dim', '│')} ${line}`),
    ...request.notes.map((note) => `Note: ${inline(note)}`),
    styled(request.tier === 'C' ? 'red' : 'dim', inline([`Tier ${request.tier}`, ...request.reasons].join(' · '))),
    request.can.allowForSession && styled('dim', `--session also allows: ${inline(request.can.allowForSession)}`),
    request.questions &&
      request.can.allow &&
      `Reply with: flybridge answer ${shortRequestId(request.id)}${' CHOICE'.repeat(request.questions.length)}`,
    request.limitation && inline(request.limitation),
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
