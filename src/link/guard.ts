// The guard's first five steps. None of them reads or changes any state.
import * as v from 'valibot';
import { type CommandBody, device, Envelope, idOf } from '../protocol/device.ts';
import { describeIssue } from '../protocol/issues.ts';
import { canonicalJson } from '../protocol/signed-text.ts';
import { messageOf } from '../protocol/text.ts';
import { rejected } from './acks.ts';
import type { Pairing } from './pairing-file.ts';
import type { ServerKeys } from './server-keys.ts';

const Named = v.object({ body: v.object({ commandId: idOf('cmd') }) });

export interface Verified {
  body: CommandBody;
  /** The body as it was signed. */
  text: string;
}

/** The id that an envelope claims, for the ack. */
export function claimedId(envelope: unknown): string | undefined {
  return v.is(Named, envelope) ? envelope.body.commandId : undefined;
}

function signedText(envelope: unknown): string {
  try {
    return canonicalJson((envelope as { body: unknown }).body);
  } catch (error) {
    throw rejected('invalid_payload', messageOf(error));
  }
}

/** Throws a `CommandError` at the first step that fails. */
export function verify(envelope: unknown, keys: ServerKeys, { deviceId, userId }: Pairing, now: number): Verified {
  const parsed = v.safeParse(Envelope, envelope, { abortEarly: true });
  if (!parsed.success) throw rejected('invalid_payload', describeIssue(parsed.issues));
  const { keyId, signature, body } = parsed.output;
  // As received, and not as parsed: otherwise fields could be added to a signed command, or taken from it.
  const text = signedText(envelope);
  if (!keys.verify(keyId, text, signature)) throw rejected('bad_signature', 'No pinned key has signed this.');

  if (body.deviceId !== deviceId) throw rejected('wrong_device', 'It is meant for another machine.');
  if (body.userId !== userId)
    throw rejected('wrong_device', 'It is from another user than the one who paired this machine.');

  const [issuedAt, expiresAt] = [Date.parse(body.issuedAt), Date.parse(body.expiresAt)];
  if (!(expiresAt > now)) throw rejected('expired', 'It has expired.');
  if (issuedAt > now + device.clockSkewMs)
    throw rejected('expired', "It was issued in the future. Check both machines' clocks.");
  if (!(expiresAt >= issuedAt && expiresAt - issuedAt <= device.commandLifeMs)) {
    throw rejected('expired', `A command may live from 0 to ${device.commandLifeMs / 60_000} minutes.`);
  }
  return { body, text };
}
