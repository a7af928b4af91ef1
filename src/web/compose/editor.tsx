import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { isTouch } from '../environment.ts';
import { edition } from '../shell/edition.ts';
import { IconButton } from '../ui/button.tsx';
import { Note } from '../ui/outcome-note.tsx';
import type { Draft } from './draft.ts';
import { IMAGE_TYPES } from './images.ts';

interface EditorProps {
  draft: Draft;
  label: string;
  placeholder: string;
  takesImages: boolean;
  autofocus?: boolean;
  /** The buttons that send it. Enter presses the one that submits its form. */
  children: ComponentChildren;
}

export function Editor({ draft, label, placeholder, takesImages, autofocus, children }: EditorProps): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const isSending = draft.isSending.value;
  useLayoutEffect(() => {
    if (autofocus && !isTouch.value) field.current?.focus();
  }, [autofocus]);

  const attach = (event: Event, files: FileList | null | undefined): void => {
    if (!files?.length) return;
    event.preventDefault();
    if (isSending) return;
    if (takesImages) void draft.attach(Array.from(files));
    else draft.error.value = 'This session cannot take images from Flybridge. Name the file in your message.';
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || isTouch.value) return;
    event.preventDefault();
    if (!event.repeat) field.current?.form?.querySelector<HTMLElement>('[type=submit]')?.click();
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: dropping has the picker as its equal */}
      <div
        class="editor"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => attach(event, event.dataTransfer?.files)}
      >
        <div class="growing" data-text={draft.text.value.slice(0, 4000)}>
          <textarea
            ref={field}
            rows={1}
            aria-label={label}
            aria-keyshortcuts="r"
            placeholder={placeholder}
            readOnly={isSending}
            value={draft.text.value}
            onInput={({ currentTarget }) => draft.write(currentTarget.value)}
            onKeyDown={onKeyDown}
            onPaste={(event) => {
              // Office programs copy a picture of the text along with it.
              if (!event.clipboardData?.types.includes('text/rtf')) attach(event, event.clipboardData?.files);
            }}
          />
        </div>
        <div class="editor-tools">
          {takesImages && (
            <>
              <IconButton icon="image" label="Attach images" onClick={() => picker.current?.click()} />
              <input
                ref={picker}
                type="file"
                accept={edition.shrink ? 'image/*' : IMAGE_TYPES.join()}
                multiple
                hidden
                onChange={(event) => {
                  attach(event, event.currentTarget.files);
                  event.currentTarget.value = '';
                }}
              />
            </>
          )}
          {draft.images.value.map((file, index) => (
            <Thumbnail key={index} file={file} remove={() => isSending || draft.detach(file)} />
          ))}
          <div class="senders">{children}</div>
        </div>
      </div>
      <Note text={draft.error.value} alert />
    </>
  );
}

function Thumbnail({ file, remove }: { file: File; remove(): void }): VNode {
  const url = useMemo(() => URL.createObjectURL(file), [file]);
  useLayoutEffect(() => () => URL.revokeObjectURL(url), [url]);
  return (
    <span class="thumbnail">
      <img src={url} alt={file.name} />
      <IconButton icon="close" label={`Remove ${file.name}`} onClick={remove} />
    </span>
  );
}
