import { FolderSearch } from 'lucide-react';
import { call, type ResponseOf } from '../../../api/call.ts';
import { withoutEmpty } from '../../../settings/changes.ts';
import { collection } from '../../../settings/collection.tsx';
import {
  Choice,
  DateOrder,
  ExactInput,
  FolderSelect,
  NameInput,
  PersonInput,
  Section,
} from '../../../settings/fields.tsx';
import { StatusCard, type CheckResult } from '../../../settings/status-card.tsx';
import { Badge, Note } from '../../../ui/feedback.tsx';
import { Checkbox } from '../../../ui/form.tsx';
import { Time } from '../../../ui/format.tsx';
import { Facts } from '../../../ui/page.tsx';

type Watch = ResponseOf<'GET /watches/:name'>;

const DECIMAL_MARKS = { '': 'Refuse it', point: 'The comma marks thousands', comma: 'The comma is the decimal mark' };

function State({ doc: { status } }: { doc: Watch }) {
  if (status?.lastRun?.problems.length) return <Badge tone="bad">Has problems</Badge>;
  if (status?.running) return <Badge tone="info">Importing</Badge>;
  return status?.lastRun ? <Badge tone="good">Working</Badge> : <Badge tone="info">Starting</Badge>;
}

function Status({ doc }: { doc: Watch }) {
  const run = doc.status?.lastRun;
  async function runNow(): Promise<CheckResult> {
    await call('POST /watches/:name/run', { params: { name: doc.name } });
    return ['info', 'It looks now, and tries again what was refused. The result will show here.'];
  }
  return (
    <StatusCard checks={{ 'Look now': runNow }}>
      <Facts
        of={[
          ['State', <State key="state" doc={doc} />],
          ['Last looked', run && <Time at={run.at} />],
          [
            'Found then',
            run &&
              `${run.imported} imported, ${run.present} already there, ${run.waiting} still being written, ${run.refused} refused`,
          ],
          ['Looks next', doc.status && <Time at={doc.status.nextRunAt} />],
        ]}
      />
      {run && run.problems.length > 0 && (
        <Note tone="warn">
          <p className="prose">{run.problems.join('\n')}</p>
        </Note>
      )}
    </StatusCard>
  );
}

function Fields({ isNew }: { isNew: boolean }) {
  return (
    <>
      <Section
        title="Files"
        about={
          <>
            All paths begin at the server’s <code>BUCKSLIP_IMPORT_ROOT</code>, and must exist.
          </>
        }
      >
        {isNew && <NameInput />}
        <div className="columns">
          <ExactInput name="path" label="Directory to watch" required placeholder="scans" />
          <ExactInput name="moveTo" label="Move imported files to" placeholder="They stay where they are" />
        </div>
        <div className="columns">
          <ExactInput name="every" label="Look every" placeholder="1m" hint="Such as 30s, 5m or 1d." />
          <ExactInput name="stillFor" label="Wait until a file is unchanged for" placeholder="10s" />
        </div>
      </Section>
      <Section title="Items" about="Whoever can write to the directory acts as this user, so make one for the purpose.">
        <div className="columns">
          <FolderSelect name="folder" label="Put them in" required />
          <PersonInput name="as" label="Submit them as" required />
        </div>
        <Checkbox name="sendMail" label="Send the mail that the workflow makes for each new item" />
      </Section>
      <Section title="Fields" about="With a CSV file, a document waits until it has a row there.">
        <ExactInput name="fields" label="CSV file" placeholder="None" />
        <div className="columns">
          <DateOrder />
          <Choice name="decimal" label="A number such as 1,234" of={DECIMAL_MARKS} />
        </div>
      </Section>
    </>
  );
}

export const watches = collection<Watch, Partial<Watch>>({
  key: 'watch',
  noun: 'watched folder',
  heading: 'Watched folders',
  icon: FolderSearch,
  purpose: 'Files that appear in a directory on the server, such as a scanner’s, become items.',
  list: async () => (await call('GET /watches')).watches,
  read: (name) => call('GET /watches/:name', { params: { name } }),
  put: (name, body) => call('PUT /watches/:name', { params: { name }, body }),
  removal: {
    effect: 'No more files are imported from it. Its items and its files stay.',
    remove: (name) => call('DELETE /watches/:name', { params: { name } }),
  },
  valuesOf: (doc) => ({ sendMail: !doc, ...doc }),
  bodyOf: (values) => withoutEmpty(values) as object,
  summary: ({ path, as }) => `The directory ${path}, as ${as}`,
  columns: [
    { id: 'folder', header: 'Goes to', cell: ({ folder }) => folder },
    {
      id: 'looked',
      header: 'Last looked',
      cell: ({ status }) => (status?.lastRun ? <Time at={status.lastRun.at} /> : 'Never'),
    },
    { id: 'state', header: 'State', cell: (doc) => <State doc={doc} /> },
  ],
  Status,
  Fields,
});
