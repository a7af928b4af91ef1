import type { AgentEvent, Ask } from './agent.ts';
import type { Ports } from './ports.ts';
import { describe } from './preview.ts';
import type { Request } from './request.ts';
import { isDeed, rateByKind } from './risk/deeds.ts';
import type { rate } from './risk/rate.ts';
import type { Session } from './session.ts';

/** Makes what an agent asks into a request: named, put into words and rated. */
export class RequestMaker {
  readonly #ports: Ports;
  #rate?: typeof rate;

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  /** The classifier is large, and a daemon that is never asked anything has no use for it. */
  async loadClassifier(): Promise<void> {
    this.#rate = (await import('./risk/rate.ts')).rate;
  }

  /** Passes one session's events on in order. The first to need the classifier waits for it, and so do those behind. */
  whenReady(apply: (event: AgentEvent) => void): (event: AgentEvent) => void {
    let heldBack: AgentEvent[] | undefined;
    return (event) => {
      if (!heldBack && !this.#rate && event.type === 'asked' && isDeed(event.ask.action)) {
        const events: AgentEvent[] = [];
        heldBack = events;
        void this.loadClassifier()
          .finally(() => (heldBack = undefined))
          .finally(() => events.forEach(apply));
      }
      if (heldBack) heldBack.push(event);
      else apply(event);
    };
  }

  make(session: Session, ask: Ask): Request {
    const { sha256, clock, paths } = this.#ports;
    const { action } = ask;
    const { cwd } = session.facts;
    const description = describe(ask, cwd);
    const place = { root: session.workspace?.root, cwd, paths };
    const rating = (isDeed(action) && this.#rate?.(action, place, description.previewWasCut)) || rateByKind(action);
    return {
      ...description,
      // With the action in it, an answer cannot reach another request that a host gives the same key later.
      id: `apr_${sha256(JSON.stringify([session.id, ask.key, action])).slice(0, 32)}`,
      session,
      ask,
      createdAt: ask.raisedAt ?? clock.now(),
      rating,
      claimed: false,
    };
  }
}
