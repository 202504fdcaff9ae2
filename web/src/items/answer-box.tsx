import { useMutation } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { capitalised } from '../../../src/runtime/characters.ts';
import { MAX_COMMENT } from '../../../src/model/limits.ts';
import type { JsonObject } from '../../../src/model/json.ts';
import { call } from '../api/call.ts';
import { refresh } from '../api/hooks.ts';
import { Button } from '../ui/button.tsx';
import { ErrorNote, type Tone } from '../ui/feedback.tsx';
import { Field } from '../ui/form.tsx';
import { toast } from '../ui/toast.tsx';
import { useUnsaved } from '../ui/unsaved.ts';
import { Attachments } from './attachments.tsx';
import type { Item } from './item.ts';
import { PlainText, revealInvisible } from './plain-text.tsx';
import { ChangedNote, explainConflict, type Seen } from './seen.tsx';
import { toneOf } from './state-badge.tsx';
import { TaskForm, type Task } from './task-form.tsx';

const VARIANTS: Partial<Record<Tone, 'primary' | 'danger'>> = { good: 'primary', bad: 'danger' };

/** This also covers an answer that was recorded, but whose response was lost. */
const NO_LONGER_PENDING = { message: 'This no longer waits for your answer. Its history shows what was recorded.' };

interface AnswerBoxProps {
  /** The version of the item that is shown beside the box. */
  seen: Seen;
  heading?: string;
  onDone?(this: void, item: Item, choice: string): void;
}

/** The fields of a task, a comment field, and a button for each choice. It is not shown if this user has nothing to answer. */
export function AnswerBox({ seen, heading, onDone }: AnswerBoxProps) {
  const item = seen.latest;
  const [comment, setComment] = useState('');
  const { id, version, request } = seen.item;
  const task = useRef<Task>(null);
  const answer = useMutation({
    mutationFn: ({ choice, fields }: { choice: string; fields?: JsonObject }) =>
      call('POST /items/:id/answers', {
        params: { id },
        body: { choice, comment, fields, request: request?.id },
        ifVersion: version,
      }).catch(explainConflict),
    onSuccess(answered, { choice }) {
      setComment('');
      seen.accept(answered);
      toast(`Your answer was recorded: ${revealInvisible(choice)}.`);
      onDone?.(answered, choice);
    },
    onSettled: refresh,
  });
  async function choose(choice: string): Promise<void> {
    if (!request?.fields?.length || choice !== request.choices[0]) return answer.mutate({ choice });
    const fields = await task.current?.read();
    if (fields) answer.mutate({ choice, fields }, { onError: (error) => task.current?.place(error) && answer.reset() });
  }
  const asked = item.may.answer && item.request;
  useUnsaved(Boolean(asked && comment.trim()));
  if (!asked) return <ErrorNote error={answer.error && NO_LONGER_PENDING} />;
  return (
    <div className="stack" role="group" aria-label="Your answer">
      {heading && <h2>{heading}</h2>}
      {asked.subject && (
        <strong>
          <PlainText>{asked.subject}</PlainText>
        </strong>
      )}
      {asked.text && (
        <p>
          <PlainText>{asked.text}</PlainText>
        </p>
      )}
      <Attachments item={item} files={asked.attachments} />
      {request?.fields && <TaskForm ref={task} item={seen.item} names={request.fields} isSent={answer.isSuccess} />}
      <Field label="Comment">
        {(control) => (
          <textarea
            {...control}
            rows={2}
            maxLength={MAX_COMMENT}
            placeholder="Optional"
            value={comment}
            onChange={({ target }) => setComment(target.value)}
          />
        )}
      </Field>
      {seen.isStale ? <ChangedNote seen={seen} onAccept={answer.reset} /> : <ErrorNote error={answer.error} />}
      <div className="row choices">
        {asked.choices.map((choice) => (
          <Button
            key={choice}
            variant={VARIANTS[toneOf(choice)]}
            disabled={seen.isStale}
            busy={answer.isPending}
            onClick={() => void choose(choice)}
          >
            {capitalised(revealInvisible(choice))}
          </Button>
        ))}
      </div>
    </div>
  );
}
