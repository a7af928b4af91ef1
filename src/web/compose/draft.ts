import { type Signal, signal } from '@preact/signals';
import type { CommandInput, Image } from '../../protocol/app.ts';
import { limits } from '../../protocol/limits.ts';
import { messageOf } from '../../protocol/text.ts';
import type { Outcome } from '../../protocol/views.ts';
import { recall, remember } from '../storage.ts';
import type { Sender } from '../ui/sender.ts';
import { loadImages, saveImages } from './image-store.ts';
import { encode, objectionTo } from './images.ts';

const MOST_KEPT = 30;

/** The keys of the stored drafts, last touched last. The oldest make room. */
function touch(key: string, isEmpty: boolean): void {
  const keys = (recall('drafts')?.split('\n') ?? []).filter((other) => other && other !== key);
  if (!isEmpty) keys.push(key);
  for (const old of keys.splice(0, keys.length - MOST_KEPT)) {
    remember(`draft.${old}`, undefined);
    void saveImages(old, []);
  }
  remember('drafts', keys.join('\n'));
}

/** A message being written. It is kept, over reloads too, until its agent is known to have it. */
export class Draft {
  readonly text: Signal<string>;
  readonly images = signal<File[]>([]);
  readonly error = signal<string | undefined>(undefined);
  readonly isSending = signal(false);
  readonly #key: string;

  constructor(key: string) {
    this.#key = JSON.stringify(key);
    this.text = signal(recall(`draft.${this.#key}`) ?? '');
    void loadImages(this.#key).then((kept) => {
      if (this.images.value.length === 0) this.images.value = kept;
    });
  }

  write(text: string): void {
    this.text.value = text;
    this.error.value = undefined;
    remember(`draft.${this.#key}`, text || undefined);
    this.#touch();
  }

  attach(files: File[]): void {
    const images = [...this.images.value];
    const objections = files.flatMap((file) => {
      const objection = objectionTo(file, images.length);
      if (!objection) images.push(file);
      return objection ?? [];
    });
    this.#setImages(images);
    this.error.value = objections.join(' ');
  }

  detach(file: File): void {
    this.#setImages(this.images.value.filter((other) => other !== file));
    this.error.value = undefined;
  }

  async send(
    sender: Sender,
    command: (message: { text: string; images: Image[] }) => CommandInput,
  ): Promise<Outcome | undefined> {
    if (this.isSending.value) return undefined;
    this.isSending.value = true;
    try {
      const text = this.text.value;
      if (text.length > limits.instructionChars) {
        throw new Error(`A message takes ${limits.instructionChars.toLocaleString('en')} characters at most.`);
      }
      const outcome = await sender.send(command({ text, images: await Promise.all(this.images.value.map(encode)) }));
      if (outcome?.status === 'done') {
        this.#setImages([]);
        this.write('');
      }
      return outcome;
    } catch (error) {
      this.error.value = messageOf(error);
      return undefined;
    } finally {
      this.isSending.value = false;
    }
  }

  #setImages(images: File[]): void {
    this.images.value = images;
    void saveImages(this.#key, images);
    this.#touch();
  }

  #touch(): void {
    touch(this.#key, this.text.value === '' && this.images.value.length === 0);
  }
}

const drafts = new Map<string, Draft>();

export function draftFor(key: string): Draft {
  const draft = drafts.get(key) ?? new Draft(key);
  drafts.set(key, draft);
  return draft;
}
