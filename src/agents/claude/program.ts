import * as v from 'valibot';
import { parseJson } from '../../protocol/json.ts';
import { findProgram, outputOf } from '../../system/children.ts';

export const NOT_INSTALLED =
  'Claude Code is not installed, or not on the PATH that Flybridge started with. Install it with: npm install -g @anthropic-ai/claude-code';
export const SIGNED_OUT = 'Claude Code is signed out. Sign in with: claude auth login';

export function findClaude(): string | undefined {
  return findProgram('claude');
}

/** Only its own plain word counts: a version that cannot say is given the benefit of the doubt. */
export async function isSignedOut(program: string): Promise<boolean> {
  return v.is(v.object({ loggedIn: v.literal(false) }), parseJson(await outputOf(program, ['auth', 'status'])));
}
