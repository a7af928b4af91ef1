/** Ends a proof. Its message tells a person why the request is not Tier A. */
export class Doubt extends Error {}

export function doubt(reason: string): never {
  throw new Doubt(reason);
}
