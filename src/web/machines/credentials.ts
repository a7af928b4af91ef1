import { SIGN_IN_FRAGMENT, type SignIn } from '../../protocol/desk.ts';
import { recall, remember } from '../storage.ts';

/** Why the server will not talk to this browser. */
export type Refusal = 'no_link' | 'spent_link' | 'expired' | 'too_many';

export function codeInAddress(): string | undefined {
  return location.hash.startsWith(SIGN_IN_FRAGMENT) ? location.hash.slice(SIGN_IN_FRAGMENT.length) : undefined;
}

/** Takes the sign-in code out of the address bar and out of the tab's history. */
function takeCode(): string | undefined {
  const code = codeInAddress();
  if (code !== undefined) history.replaceState(null, '', location.pathname);
  return code;
}

/** A code that works once, and the token that it is exchanged for. */
export class Credentials {
  #code = takeCode();
  /** For a browser that keeps nothing. */
  #token?: string;
  readonly #retry: () => void;

  /** `retry` is called when there is a new way to sign in. */
  constructor(retry: () => void) {
    this.#retry = retry;
    addEventListener('hashchange', () => {
      const code = takeCode();
      if (code !== undefined) this.offer(code);
    });
    // Another tab has signed in.
    addEventListener('storage', ({ key, newValue }) => {
      if (key?.endsWith('.token') && newValue) retry();
    });
  }

  get signIn(): SignIn {
    return { type: 'sign_in', code: this.#code, token: recall('token') ?? this.#token };
  }

  get refusal(): Refusal {
    const { code, token } = this.signIn;
    return code ? 'spent_link' : token ? 'expired' : 'no_link';
  }

  offer(code: string): void {
    this.#code = code;
    this.#retry();
  }

  keep(token: string): void {
    this.#code = undefined;
    this.#token = token;
    remember('token', token);
  }
}
