import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { limits } from '../../protocol/limits.ts';
import type { Question } from '../../protocol/views.ts';
import { Exact } from '../text/exact.tsx';
import { KeyHint } from '../ui/button.tsx';
import { type Answering, Decision } from './decision.tsx';

interface Reply {
  /** Positions among the options, since two may share a label. */
  picked: number[];
  words: string;
}

const NO_REPLY: Reply = { picked: [], words: '' };

function choicesOf({ options }: Question, { picked, words }: Reply = NO_REPLY): string[] {
  const labels = options.filter((_, index) => picked.includes(index)).map(({ label }) => label);
  return words.trim() ? [...labels, words.trim()] : labels;
}

export function Questions({ questions, ...answering }: Answering & { questions: Question[] }): VNode {
  const [replies, setReplies] = useState<Record<number, Reply>>({});
  const choices = questions.map((question, index) => choicesOf(question, replies[index]));
  return (
    <>
      {questions.map((question, index) => (
        <QuestionField
          key={index}
          question={question}
          reply={replies[index] ?? NO_REPLY}
          disabled={!answering.request.can.allow}
          numbered={questions.length === 1}
          onReply={(reply) => setReplies({ ...replies, [index]: reply })}
        />
      ))}
      <Decision {...answering} choices={choices} ready={choices.every((chosen) => chosen.length > 0)} />
    </>
  );
}

interface QuestionFieldProps {
  question: Question;
  reply: Reply;
  disabled: boolean;
  /** Whether the digit keys choose its options. */
  numbered: boolean;
  onReply(reply: Reply): void;
}

function QuestionField({ question, reply, disabled, numbered, onReply }: QuestionFieldProps): VNode {
  const name = useId();
  const { header, text, options, multiple, freeText } = question;
  const { picked, words } = reply;
  const pick = (index: number): void => {
    if (!multiple) onReply({ picked: [index], words: '' });
    else onReply({ words, picked: picked.includes(index) ? picked.filter((i) => i !== index) : [...picked, index] });
  };
  return (
    <fieldset class="choices" disabled={disabled}>
      <legend>
        {header && (
          <span class="tag">
            <Exact text={header} />
          </span>
        )}{' '}
        <Exact text={text} /> {multiple && <span class="hint">Choose any.</span>}
      </legend>
      {options.map(({ label, description }, index) => {
        const shortcut = numbered && index < 9 ? String(index + 1) : undefined;
        return (
          <label key={index} class="choice">
            <input
              type={multiple ? 'checkbox' : 'radio'}
              name={name}
              checked={picked.includes(index)}
              aria-keyshortcuts={shortcut}
              onChange={() => pick(index)}
            />
            <span>
              <strong>
                <Exact text={label} />
              </strong>{' '}
              <span class="hint">
                <Exact text={description} />
              </span>
            </span>
            {shortcut && <KeyHint shortcut={shortcut} />}
          </label>
        );
      })}
      {freeText && (
        <input
          type="text"
          aria-label="Your own answer"
          placeholder={options.length > 0 ? 'Or in your own words…' : 'Your answer…'}
          maxLength={limits.noteChars}
          value={words}
          onInput={({ currentTarget }) => onReply({ picked: multiple ? picked : [], words: currentTarget.value })}
        />
      )}
    </fieldset>
  );
}
