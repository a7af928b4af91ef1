// The parts of Codex's app-server protocol that we read. `codex app-server generate-ts` writes out the whole.
import * as v from 'valibot';

const text = v.string();
const maybeText = v.nullish(v.string());

export const ThreadStatus = v.object({ type: text });

export const ThreadInfo = v.object({
  id: text,
  cwd: text,
  status: ThreadStatus,
  preview: v.optional(text, ''),
  name: maybeText,
  ephemeral: v.optional(v.boolean()),
  parentThreadId: maybeText,
  agentNickname: maybeText,
  agentRole: maybeText,
  source: v.optional(v.unknown()),
  model: maybeText,
  reasoningEffort: maybeText,
});
export type ThreadInfo = v.InferOutput<typeof ThreadInfo>;

export const Item = v.object({
  type: text,
  id: text,
  startedAtMs: v.nullish(v.number()),
  status: v.optional(v.unknown()),
  text: v.optional(text),
  content: v.optional(v.array(v.unknown())),
  command: v.optional(text),
  query: v.optional(text),
  server: v.optional(text),
  tool: v.optional(text),
  changes: v.optional(
    v.array(v.object({ path: text, diff: text, kind: v.object({ type: text, move_path: maybeText }) })),
  ),
});
export type Item = v.InferOutput<typeof Item>;

export const Turn = v.object({
  id: text,
  status: text,
  items: v.array(v.fallback(v.optional(Item), undefined)),
  error: v.nullish(v.object({ message: text })),
  /** In seconds. */
  completedAt: v.nullish(v.number()),
});
export type Turn = v.InferOutput<typeof Turn>;

const Sandbox = v.object({ type: text });
const settings = {
  model: text,
  approvalPolicy: v.unknown(),
  approvalsReviewer: maybeText,
  activePermissionProfile: v.nullish(v.object({ id: text })),
  collaborationMode: v.nullish(v.object({ mode: text })),
};

export const Settings = v.object({ ...settings, sandboxPolicy: Sandbox, effort: maybeText });
export type Settings = v.InferOutput<typeof Settings>;

/** The reply to `thread/start` and `thread/resume`. */
export const Opened = v.pipe(
  v.object({
    ...settings,
    thread: ThreadInfo,
    sandbox: Sandbox,
    reasoningEffort: maybeText,
    initialTurnsPage: v.nullish(v.object({ data: v.array(Turn) })),
  }),
  v.transform(({ thread, sandbox, reasoningEffort, initialTurnsPage, ...rest }) => ({
    thread,
    lastTurn: initialTurnsPage?.data[0],
    settings: { ...rest, sandboxPolicy: sandbox, effort: reasoningEffort } satisfies Settings,
  })),
);
export type Opened = v.InferOutput<typeof Opened>;

export const Models = v.object({
  data: v.array(
    v.object({
      model: text,
      defaultReasoningEffort: maybeText,
      supportedReasoningEfforts: v.array(v.object({ reasoningEffort: text })),
    }),
  ),
});
export type Model = v.InferOutput<typeof Models>['data'][number];

export const RequestId = v.union([v.string(), v.number()]);
export type RequestId = v.InferOutput<typeof RequestId>;

const about = <Method extends string, Params extends v.ObjectEntries>(method: Method, params: Params) =>
  v.object({ method: v.literal(method), params: v.object({ threadId: text, ...params }) });

export const Notification = v.variant('method', [
  v.object({ method: v.literal('thread/started'), params: v.object({ thread: ThreadInfo }) }),
  about('thread/status/changed', { status: ThreadStatus }),
  about('thread/closed', {}),
  about('thread/name/updated', { threadName: maybeText }),
  about('thread/settings/updated', { threadSettings: Settings }),
  about('turn/started', { turn: Turn }),
  about('turn/completed', { turn: Turn }),
  about('item/started', { item: Item }),
  about('item/completed', { item: Item }),
  about('serverRequest/resolved', { requestId: RequestId }),
]);
export type Notification = v.InferOutput<typeof Notification>;
