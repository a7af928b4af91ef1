import type { Kept } from '../core/ports.ts';
import type { SignIn } from '../protocol/desk.ts';
import { limits } from '../protocol/limits.ts';
import { randomSecret, sha256 } from '../system/hash.ts';

/** The hash of each browser's token, and when it was last used. Least recently used first. */
export type SavedLogins = [hash: string, usedAt: number][];

/** Who may use the page. A link's code works once and buys a token, of which only the hash is kept. */
export class Logins {
  readonly #saved: Kept<SavedLogins>;
  #codes: { hash: string; expiresAt: number }[] = [];

  constructor(saved: Kept<SavedLogins>) {
    this.#saved = saved;
  }

  newCode(): string {
    const code = randomSecret();
    this.#codes.push({ hash: sha256(code), expiresAt: Date.now() + limits.signInLinkMs });
    this.#codes = this.#codes.slice(-limits.deskLogins);
    return code;
  }

  /** Returns the token that the browser should keep, or undefined if it is refused. */
  signIn({ code, token }: SignIn): string | undefined {
    const now = Date.now();
    const logins = (this.#saved.get() ?? []).filter(([, usedAt]) => now - usedAt < limits.deskLoginMs);
    const known = token !== undefined && logins.some(([hash]) => hash === sha256(token));
    const invited = code !== undefined && this.#spend(sha256(code), now);
    if (!known && !invited) return undefined;

    const granted = known ? token : randomSecret();
    const hash = sha256(granted);
    const others = logins.filter(([other]) => other !== hash);
    this.#saved.set([...others.slice(1 - limits.deskLogins), [hash, now]]);
    return granted;
  }

  #spend(hash: string, now: number): boolean {
    const code = this.#codes.find((each) => each.hash === hash);
    this.#codes = this.#codes.filter((each) => each !== code);
    return code !== undefined && code.expiresAt > now;
  }
}
