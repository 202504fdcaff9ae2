import { useMutation, useQuery } from '@tanstack/react-query';
import { useId } from 'react';
import { FormProvider, useForm, useWatch } from 'react-hook-form';
import { ApiError, call, type CallInput } from '../../api/call.ts';
import { refresh } from '../../api/hooks.ts';
import { PlainText, revealInvisible } from '../../items/plain-text.tsx';
import { RowChanges } from '../../lists/changes.tsx';
import type { Row } from '../../lists/readable.ts';
import { Choice, DateOrder } from '../../settings/fields.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ErrorNote, Note, Spinner } from '../../ui/feedback.tsx';
import { counted } from '../../ui/format.tsx';
import { toast } from '../../ui/toast.tsx';

/** New rows, and the version that they replace. */
export interface Proposal {
  version: number;
  body: File | { rows: Row[] };
}

type Query = NonNullable<CallInput<'PUT /lists/:name'>['query']>;

const DECIMALS = { '': 'Refuse it', point: 'It is one: 1,234.5', comma: 'It is a thousand: 1.234,5' };

function Faults({ messages }: { messages: string[] }) {
  return (
    <Note tone="bad">
      <strong>This cannot be saved</strong>
      <div className="list-faults" tabIndex={0} role="group" aria-label="Faults">
        {messages.map((message, index) => (
          <p key={index}>
            <PlainText>{message}</PlainText>
          </p>
        ))}
      </div>
    </Note>
  );
}

interface ReviewProps {
  name: string;
  proposal: Proposal;
  onSaved(this: void): void;
  onClose(this: void): void;
}

/** Shows what new rows would change, before they are saved. */
export function ReviewDialog({ name, proposal: { version, body }, onSaved, onClose }: ReviewProps) {
  const form = useForm<Query>();
  const [decimal, dates] = useWatch({ control: form.control, name: ['decimal', 'dates'] });
  const put = (dryRun?: 'true') =>
    call('PUT /lists/:name', { params: { name }, query: { decimal, dates, dryRun }, body, ifVersion: version });
  const { data, error, isPending } = useQuery({
    queryKey: ['review', useId(), decimal || '', dates || ''],
    queryFn: () => put('true'),
    staleTime: Infinity,
    gcTime: 0,
  });
  const save = useMutation({
    mutationFn: () => put(),
    onSettled: refresh,
  });
  function onSuccess(saved: { version: number }): void {
    toast(`Saved as version ${saved.version}.`);
    onSaved();
    onClose();
  }
  const faults = (error instanceof ApiError && error.problem.problems?.map(({ message }) => message)) || [];
  const asksFor = (option: keyof Query) => faults.some((message) => message.includes(`option "${option}"`));
  const isSame = data?.version === version;
  return (
    <Dialog wide title={body instanceof File ? `Upload ${revealInvisible(body.name)}` : 'Review'} onClose={onClose}>
      {faults.length > 0 ? <Faults messages={faults} /> : <ErrorNote error={error} />}
      <FormProvider {...form}>
        {(decimal || asksFor('decimal')) && <Choice name="decimal" label="A number such as 1.000" of={DECIMALS} />}
        {(dates || asksFor('dates')) && <DateOrder />}
      </FormProvider>
      {isPending && <Spinner />}
      {data?.warnings.map((warning) => (
        <Note key={warning} tone="warn">
          <PlainText>{warning}</PlainText>
        </Note>
      ))}
      {isSame && <Note>This is the same as the list, so there is nothing to save.</Note>}
      {data && !isSame && (
        <>
          <RowChanges {...data} />
          <p className="muted">
            The list will have {counted(data.size, 'row')}, with the columns{' '}
            <PlainText>{data.columns.join(', ')}</PlainText>. Workflows use it as soon as it is saved.
          </p>
        </>
      )}
      <ErrorNote error={save.error} />
      <div className="row end">
        <Button onClick={onClose}>Go back</Button>
        <Button
          variant="primary"
          disabled={!data || isSame}
          busy={save.isPending}
          onClick={() => save.mutate(undefined, { onSuccess })}
        >
          Save
        </Button>
      </div>
    </Dialog>
  );
}
