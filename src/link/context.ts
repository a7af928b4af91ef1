import type { Core } from '../core/core.ts';
import type { Database } from '../system/database.ts';
import type { Outbox } from './outbox.ts';
import type { Scrubber } from './scrub.ts';

/** What the parts of one link share. */
export interface LinkContext {
  core: Core;
  database: Database;
  outbox: Outbox;
  scrubber: Scrubber;
  /** Known only to this machine, so that an id on the link says nothing of the agent's own. */
  salt: string;
  warn(error: unknown): void;
  /** Registers something to undo when the link closes. */
  onClose(undo: () => void): void;
}
