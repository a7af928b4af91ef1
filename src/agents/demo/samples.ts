import type { Action, Ask, Facts } from '../../core/agent.ts';
import type { Activity, Status } from '../../protocol/views.ts';

export interface Sample {
  agent: 'claude' | 'codex';
  project: string;
  branch: string;
  title: string;
  status: Status;
  secondsAgo: number;
  mode: Facts['mode'];
  activity: [Activity['kind'], string][];
  asks?: { action: Action; notes?: string[]; subagent?: string; can?: Partial<Ask['can']> }[];
}

const asks = { label: 'Asks', asks: true };

export const samples: Sample[] = [
  {
    agent: 'claude',
    project: 'checkout',
    branch: 'retry-webhooks',
    title: 'Retry failed payment webhooks with backoff',
    status: 'working',
    secondsAgo: 95,
    mode: asks,
    activity: [
      ['user', 'Retry failed payment webhooks with backoff, and cover it with a test.'],
      ['tool', 'Read src/webhooks/deliver.ts'],
      ['agent', '`deliver` gives up after one attempt. I will retry on 5xx and on timeouts, up to five times.'],
    ],
    asks: [
      {
        can: { allowForSession: 'all edits' },
        action: {
          kind: 'edit',
          files: [
            {
              path: 'src/webhooks/deliver.ts',
              change: 'update',
              hunks: `@@ -12,5 +12,8 @@
 export async function deliver(event: WebhookEvent): Promise<void> {
-  const response = await post(event.url, event.body);
-  if (!response.ok) await markFailed(event);
+  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
+    if ((await post(event.url, event.body)).ok) return;
+    await sleep(backoff(attempt));
+  }
+  await markFailed(event);
 }
 
`,
            },
          ],
        },
      },
    ],
  },
  {
    agent: 'codex',
    project: 'checkout',
    branch: 'retry-webhooks',
    title: 'Upgrade the test runner',
    status: 'working',
    secondsAgo: 40,
    mode: { label: 'Sandboxed, asks', asks: true },
    activity: [
      ['user', 'Upgrade the test runner and fix whatever breaks.'],
      ['tool', '$ cat package.json'],
    ],
    asks: [
      {
        notes: ['The sandbox has no network, and the install needs it.'],
        action: { kind: 'command', command: 'npm install --save-dev vitest@latest && npm test', leavesSandbox: true },
      },
    ],
  },
  {
    agent: 'claude',
    project: 'docs-site',
    branch: 'search',
    title: 'Add search to the documentation',
    status: 'working',
    secondsAgo: 12,
    mode: { label: 'Plan', asks: true },
    activity: [['user', 'Add search to the documentation.']],
    asks: [
      {
        action: {
          kind: 'question',
          questions: [
            {
              id: 'index',
              header: 'Index',
              text: 'Where should the search index live?',
              multiple: false,
              freeText: true,
              options: [
                { label: 'In the page', description: 'Built with the site. Works offline, adds about 90 kB.' },
                { label: 'On a server', description: 'Nothing to download, but one more service to run.' },
              ],
            },
          ],
        },
      },
    ],
  },
  {
    agent: 'codex',
    project: 'ingest',
    branch: 'main',
    title: 'Find why the nightly import is slow',
    status: 'done',
    secondsAgo: 420,
    mode: { label: 'Read-only', asks: true },
    activity: [
      ['user', 'Find why the nightly import is slow.'],
      ['tool', '$ rg -n "insert" src/import'],
      [
        'agent',
        'The import commits **once for each row**, so most of its time goes on waiting for the disk.\n\n' +
          '1. Wrap each batch in one transaction.\n2. Build the index on `events.source` after the load.\n\n' +
          '```ts\nawait db.transaction((tx) => tx.insertMany(batch));\n```',
      ],
    ],
  },
  {
    agent: 'claude',
    project: 'ingest',
    branch: 'main',
    title: 'Port the CSV reader to streams',
    status: 'working',
    secondsAgo: 180,
    mode: { label: 'Auto', asks: false },
    activity: [
      ['user', 'Port the CSV reader to streams.'],
      ['agent', 'The reader now streams. Running the tests.'],
      ['tool', '$ npm test -- csv'],
    ],
  },
  {
    agent: 'codex',
    project: 'docs-site',
    branch: 'search',
    title: 'Fix broken links in the guides',
    status: 'idle',
    secondsAgo: 5400,
    mode: { label: 'Sandboxed, asks', asks: true },
    activity: [],
  },
  {
    agent: 'claude',
    project: 'mobile-app',
    branch: 'offline-mode',
    title: 'Squash the fixups before review',
    status: 'working',
    secondsAgo: 8,
    mode: asks,
    activity: [
      ['user', 'Squash the fixups before review.'],
      ['tool', '$ git rebase --autosquash main'],
    ],
    asks: [{ action: { kind: 'command', command: 'git push --force origin offline-mode' } }],
  },
  {
    agent: 'codex',
    project: 'mobile-app',
    branch: 'offline-mode',
    title: 'Keep edits made while offline',
    status: 'working',
    secondsAgo: 5,
    mode: { label: 'Plan', asks: true },
    activity: [['user', 'Keep edits made while offline, and send them later.']],
    asks: [
      {
        action: {
          kind: 'plan',
          plan: `# Keep edits made while offline

1. Write each edit to an \`outbox\` table **before** sending it.
2. Send the outbox in order when the connection returns.
3. Give each edit an id, so that the server can drop a repeat.`,
        },
      },
    ],
  },
];
