/** Something that will not be done, with a message for whoever asked. Nothing has been changed. */
export class Refusal extends Error {
  /** For HTTP. */
  readonly status: number;

  constructor(message: string, status = 400) {
    super(message);
    this.status = status;
  }
}
