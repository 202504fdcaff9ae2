import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { FormProvider, useForm } from 'react-hook-form';
import { useLocation } from 'wouter';
import { ApiError, call, type ResponseOf } from '../../../api/call.ts';
import { useWrite } from '../../../api/hooks.ts';
import { uploadOf } from '../../../api/upload.ts';
import { DateOrder, Section } from '../../../settings/fields.tsx';
import { Button } from '../../../ui/button.tsx';
import { DataTable } from '../../../ui/data-table.tsx';
import { Note, Spinner } from '../../../ui/feedback.tsx';
import { Field } from '../../../ui/form.tsx';
import { counted, formatCount } from '../../../ui/format.tsx';
import { Card, Page } from '../../../ui/page.tsx';
import { toast } from '../../../ui/toast.tsx';
import { columnsOf } from './columns.tsx';
import type { User } from './values.ts';

type Report = ResponseOf<'POST /users/import'>;

const PAGE_SIZE = 50;
const COLUMNS = columnsOf(({ email, name }) => <strong>{name || email}</strong>);

const Lines = ({ of }: { of: string[] }) => (
  <ul>
    {of.map((line, index) => (
      <li key={index}>{line}</li>
    ))}
  </ul>
);

function ImportErrors({ error }: { error: Error | null }) {
  const problems = (error instanceof ApiError && error.problem.problems) || [];
  return (
    error && (
      <Note tone="bad">
        {error.message}
        {problems.length > 1 && <Lines of={problems.map(({ message }) => message)} />}
      </Note>
    )
  );
}

function Group({ title, users }: { title: string; users: User[] }) {
  const [shown, setShown] = useState(PAGE_SIZE);
  const pages = {
    hasNextPage: users.length > shown,
    isFetchingNextPage: false,
    fetchNextPage: async () => setShown(shown + PAGE_SIZE),
  };
  if (users.length === 0) return null;
  return (
    <Card title={title} flush>
      <DataTable
        label={title}
        columns={COLUMNS}
        rows={users.slice(0, shown)}
        keyOf={({ email }) => email}
        empty={null}
        pages={pages}
      />
    </Card>
  );
}

function Preview({ body, report }: { body: { base64: string; dates?: 'dmy' | 'mdy' }; report: Report }) {
  const { created, updated, unchanged, warnings } = report;
  const [[, navigate], { mutate, isPending, error }] = [useLocation(), useWrite('POST /users/import')];
  const changed = [...created, ...updated];
  const admins = changed.filter(({ roles }) => roles.includes('admin')).length;
  const leaving = updated.filter(({ active }) => !active).length;
  const cautions = [
    ...(admins > 0 ? [`${formatCount(admins)} of them will hold the role admin.`] : []),
    ...(leaving > 0
      ? [`${formatCount(leaving)} of them will be inactive, which ends sessions and tokens for good.`]
      : []),
    ...warnings,
  ];
  function onSuccess(done: Report): void {
    toast(`${formatCount(done.created.length)} added, and ${formatCount(done.updated.length)} changed.`);
    navigate('/people');
  }
  return (
    <>
      <div className="row">
        <p className="grow" role="status">
          <strong>
            {formatCount(created.length)} to add, {formatCount(updated.length)} to change, {formatCount(unchanged)} the
            same.
          </strong>{' '}
          Nothing is stored yet.
        </p>
        {changed.length > 0 && (
          <Button variant="primary" busy={isPending} onClick={() => mutate({ body }, { onSuccess })}>
            Import {counted(changed.length, 'person', 'people')}
          </Button>
        )}
      </div>
      <ImportErrors error={error} />
      {cautions.length > 0 && (
        <Note tone="warn">
          <Lines of={cautions} />
        </Note>
      )}
      <Group title="To add" users={created} />
      <Group title="To change, as they will be" users={updated} />
    </>
  );
}

export default function Import() {
  const form = useForm<{ dates: '' | 'dmy' | 'mdy' }>({ defaultValues: { dates: '' } });
  const [file, setFile] = useState<File>();
  const preview = useMutation({
    async mutationFn(chosen: File) {
      const body = { base64: (await uploadOf(chosen)).base64, dates: form.getValues('dates') || undefined };
      return { body, report: await call('POST /users/import', { body: { ...body, dryRun: true } }) };
    },
  });
  function chooseFile(chosen: File | undefined): void {
    setFile(chosen);
    if (chosen) preview.mutate(chosen);
    else preview.reset();
  }
  return (
    <Page
      title="Import people"
      subtitle="You see what would change before anything does."
      back={{ href: '/people', label: 'People' }}
    >
      <Section
        title="File"
        about="A person or a column that the file lacks stays as it is. An empty cell empties its part."
      >
        <Field
          label="CSV or Excel file"
          hint="It needs a column “email”. It may have name, roles, manager, aliases, active, delegate, and properties.NAME. Exports of Google Workspace and Microsoft 365 are taken as they come."
        >
          {(control) => (
            // The input is cleared first, or choosing the same file again after correcting it would fire no event.
            <input
              {...control}
              type="file"
              accept=".xlsx,.csv,.tsv,.txt,text/csv"
              onClick={({ currentTarget }) => {
                currentTarget.value = '';
                chooseFile(undefined);
              }}
              onChange={({ target }) => chooseFile(target.files?.[0])}
            />
          )}
        </Field>
        <FormProvider {...form}>
          <DateOrder rules={{ onChange: () => chooseFile(file) }} />
        </FormProvider>
      </Section>
      {preview.isPending && <Spinner />}
      <ImportErrors error={preview.error} />
      {preview.data && <Preview {...preview.data} />}
    </Page>
  );
}
