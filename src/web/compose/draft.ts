import { computed, effect, type Signal, signal, untracked } from '@preact/signals';
import type { CommandInput, Image } from '../../protocol/app.ts';
import { limits } from '../../protocol/limits.ts';
import { messageOf } from '../../protocol/text.ts';
import type { Outcome, SentCommand } from '../../protocol/views.ts';
import { machines } from '../machines/machine.ts';
import { edition } from '../shell/edition.ts';
import { recall, remember } from '../storage.ts';
import type { Sender } from '../ui/sender.ts';
import { toast } from '../ui/toasts.tsx';
import { loadImages, saveImages } from './image-store.ts';
import { encode, objectionTo } from './images.ts';

const MOST_KEPT = 30;

/** The names of the stored drafts, last touched last. The oldest make room. */
function touch(name: string, isEmpty: boolean): void {
  const names = (recall('drafts')?.split('\n') ?? []).filter((other) => other && other !== name);
  if (!isEmpty) names.push(name);
  for (const old of names.splice(0, names.length - MOST_KEPT)) {
    remember(`draft.${old}`, undefined);
    remember(`sent.${old}`, undefined);
    void saveImages(old, []);
  }
  remember('drafts', names.join('\n'));
}

/** A message being written. It is kept, over reloads too, until its agent is known to have it. */
export class Draft {
  readonly text: Signal<string>;
  readonly images = signal<File[]>([]);
  readonly error = signal<string | undefined>(undefined);
  readonly #name: string;
  /** Of the command that it was last sent in, until it is changed. */
  readonly #commandKey: Signal<string | undefined>;
  readonly wasSentAs = ({ key }: SentCommand): boolean => key === this.#commandKey.value;
  readonly #record = computed(() => machines.value.flatMap(({ commands }) => commands.value).find(this.wasSentAs));
  readonly #awaitsReply = signal(false);
  /** Images being loaded or shrunk, which a message must not leave without. */
  readonly #imageJobs = signal(0);
  readonly isSending = computed(() => this.#awaitsReply.value || (!!this.#record.value && !this.#record.value.outcome));
  readonly isReady = computed(() => !this.isSending.value && !this.#imageJobs.value && this.text.value.trim() !== '');
  #wasCleared = false;

  constructor(name: string) {
    this.#name = JSON.stringify(name);
    this.text = signal(recall(`draft.${this.#name}`) ?? '');
    this.#commandKey = signal(recall(`sent.${this.#name}`));
    void this.#imageJob(async () => {
      const kept = await loadImages(this.#name);
      if (this.images.value.length === 0 && !this.#wasCleared) this.images.value = kept;
    });
    // Taken while the page was closed or cut off.
    effect(() => {
      const { outcome, at = 0 } = this.#record.value ?? {};
      if (outcome?.status !== 'done' || this.#awaitsReply.value) return;
      untracked(() => this.#clear());
      if (Date.now() - at < limits.commandLifeMs) toast(outcome);
    });
  }

  write(text: string): void {
    this.text.value = text;
    this.error.value = undefined;
    remember(`draft.${this.#name}`, text || undefined);
    this.#changed();
  }

  attach(files: File[]): Promise<void> {
    return this.#imageJob(async () => {
      const objections: string[] = [];
      for (const picked of files) {
        const file = await (edition.shrink?.(picked) ?? Promise.resolve(picked)).catch(() => undefined);
        const objection = file ? objectionTo(file, this.images.value.length) : `${picked.name} is not a picture.`;
        if (objection) objections.push(objection);
        else if (file) this.#setImages([...this.images.value, file]);
      }
      this.error.value = objections.join(' ');
    });
  }

  detach(file: File): void {
    this.#setImages(this.images.value.filter((other) => other !== file));
    this.error.value = undefined;
  }

  async send(
    sender: Sender,
    command: (message: { text: string; images: Image[] }) => CommandInput,
  ): Promise<Outcome | undefined> {
    if (!this.isReady.value) return undefined;
    this.#awaitsReply.value = true;
    try {
      const text = this.text.value;
      if (text.length > limits.instructionChars) {
        throw new Error(`A message takes ${limits.instructionChars.toLocaleString('en')} characters at most.`);
      }
      const images = await Promise.all(this.images.value.map(encode));
      // One that was lost on the way may yet arrive. Under the same key, only one of the two acts.
      const key = (!this.#record.value && this.#commandKey.value) || crypto.randomUUID();
      this.#setCommandKey(key);
      const outcome = await sender.send(command({ text, images }), key);
      if (outcome?.status === 'done') this.#clear();
      else if (outcome?.status === 'failed' && !this.#record.value) this.#setCommandKey(undefined);
      return outcome;
    } catch (error) {
      this.error.value = messageOf(error);
      return undefined;
    } finally {
      this.#awaitsReply.value = false;
    }
  }

  async #imageJob(job: () => Promise<void>): Promise<void> {
    this.#imageJobs.value = this.#imageJobs.peek() + 1;
    await job();
    this.#imageJobs.value--;
  }

  #clear(): void {
    this.#wasCleared = true;
    this.#setImages([]);
    this.write('');
  }

  #setImages(images: File[]): void {
    this.images.value = images;
    void saveImages(this.#name, images);
    this.#changed();
  }

  #setCommandKey(key: string | undefined): void {
    this.#commandKey.value = key;
    remember(`sent.${this.#name}`, key);
  }

  #changed(): void {
    this.#setCommandKey(undefined);
    touch(this.#name, this.text.value === '' && this.images.value.length === 0);
  }
}

const drafts = new Map<string, Draft>();

export function draftFor(name: string): Draft {
  const draft = drafts.get(name) ?? untracked(() => new Draft(name));
  drafts.set(name, draft);
  return draft;
}
