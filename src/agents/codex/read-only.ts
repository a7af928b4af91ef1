// Codex's read-only sandbox is not enough: a command that matches one of the user's allow rules runs outside it.
// But Codex never leaves a sandbox that also denies some path to reads, so ours denies Flybridge's own folder.
import * as v from 'valibot';
import { isOlder } from '../../protocol/versions.ts';
import type { Rpc } from './rpc.ts';
import type { Settings } from './schemas.ts';

export const READ_ONLY_PROFILE = 'flybridge-read-only';
/** The oldest version in which that has been tested. */
const FIRST_VERSION = '0.177';

const Servers = v.object({ config: v.object({ mcp_servers: v.nullish(v.record(v.string(), v.unknown()), {}) }) });

function cannotPromise(why: string): Error {
  return new Error(`This Codex cannot promise a read-only session: ${why}`);
}

/** The settings for a thread that cannot write. */
export async function readOnlyOverrides(rpc: Rpc, cwd: string, hiddenFolder: string): Promise<object> {
  if (isOlder(rpc.version, FIRST_VERSION)) {
    throw cannotPromise(
      `before ${FIRST_VERSION}, allow rules get past its sandbox, and this is ${rpc.version}. Upgrade Codex.`,
    );
  }
  const { config } = await rpc.ask('config/read', { cwd }, Servers);
  return {
    approvalPolicy: 'never',
    permissions: READ_ONLY_PROFILE,
    config: {
      permissions: { [READ_ONLY_PROFILE]: { filesystem: { ':root': 'read', [hiddenFolder]: 'deny' } } },
      // These all act outside the sandbox.
      mcp_servers: Object.fromEntries(Object.keys(config.mcp_servers).map((name) => [name, { enabled: false }])),
      features: {
        apps: false,
        plugins: false,
        multi_agent: false,
        computer_use: false,
        browser_use: false,
        image_generation: false,
      },
    },
  };
}

export function checkReadOnly(settings: Settings | undefined): void {
  const { activePermissionProfile: profile, sandboxPolicy, approvalPolicy } = settings ?? {};
  if (profile?.id !== READ_ONLY_PROFILE || sandboxPolicy?.type !== 'readOnly' || approvalPolicy !== 'never') {
    throw cannotPromise('it did not accept the sandbox that Flybridge asked for. A managed policy may forbid it.');
  }
}
