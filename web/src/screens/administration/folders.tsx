import { Folders as FoldersIcon } from 'lucide-react';
import { useState } from 'react';
import { useForm, useWatch } from 'react-hook-form';
import { Link } from 'wouter';
import { call, type ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { collection, Collections } from '../../settings/collection.tsx';
import {
  addressError,
  Choice,
  ExactInput,
  IntegerInput,
  NameInput,
  NameSelect,
  principalError,
  Section,
} from '../../settings/fields.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded, Note } from '../../ui/feedback.tsx';
import { Checkbox, Form } from '../../ui/form.tsx';
import { counted } from '../../ui/format.tsx';
import { ListInput } from '../../ui/list-input.tsx';
import { Card, Facts } from '../../ui/page.tsx';
import { scheduleOf, Schedules, scheduleValuesOf, type ScheduleValues } from './schedules.tsx';

type Rule = ResponseOf<'GET /folders/:name/retention'>;

function describeRule({ days, includeOpen }: Rule): string {
  if (days === null) return 'Items are kept for ever.';
  return `${includeOpen ? 'All' : 'Closed and deleted'} items are erased ${counted(days, 'day')} after their last change.`;
}

function RetentionDialog({ name, rule, onClose }: { name: string; rule: Rule; onClose(this: void): void }) {
  const form = useForm({
    defaultValues: { days: rule.days ?? ('' as const), includeOpen: rule.includeOpen, agreed: false },
  });
  const [days, includeOpen] = useWatch({ control: form.control, name: ['days', 'includeOpen'] });
  const body = { days: days === '' ? null : days, includeOpen };
  return (
    <Dialog title={`Retention in ${name}`} onClose={onClose}>
      <Form
        form={form}
        submit="Save"
        onCancel={onClose}
        onSubmit={() => call('PUT /folders/:name/retention', { params: { name }, body }).then(onClose)}
      >
        <IntegerInput name="days" label="Days to keep an item after its last change" placeholder="For ever" />
        {Boolean(days) && (
          <>
            <Checkbox
              name="includeOpen"
              label="Erase open items too"
              hint="In a folder with no table, items never close."
            />
            <Note tone="warn">
              {describeRule(body)} Those that are older already go within the hour, unless they are on legal hold.
            </Note>
            <Checkbox name="agreed" label="I understand that erasure cannot be undone" required />
          </>
        )}
      </Form>
    </Dialog>
  );
}

export function Retention({ name }: { name: string }) {
  const query = useRead('GET /folders/:name/retention', { params: { name } });
  const [isChanging, setChanging] = useState(false);
  return (
    <Loaded query={query}>
      {(rule) => (
        <div className="stack tight">
          {describeRule(rule)}
          <div>
            <Button onClick={() => setChanging(true)}>Change retention</Button>
          </div>
          {isChanging && <RetentionDialog {...{ name, rule }} onClose={() => setChanging(false)} />}
        </div>
      )}
    </Loaded>
  );
}

type Folder = ResponseOf<'GET /folders/:name'>;
type Values = Omit<Folder, 'address' | 'schedules'> & { schedules: ScheduleValues[] };

const BLANK: Folder = {
  name: '',
  address: '',
  workflow: null,
  adhoc: 'forbid',
  managers: [],
  readers: [],
  submitters: ['anyone'],
  from: null,
  aliases: [],
};
const ADHOC = { forbid: 'No', allow: 'They may', require: 'They must' };

function Fields({ isNew }: { isNew: boolean }) {
  const workflows = useRead('GET /workflows').data?.workflows.map(({ name }) => name) ?? [];
  const folders = useRead('GET /folders').data?.folders ?? [];
  const named = folders.flatMap(({ managers, readers, submitters }) => [...managers, ...readers, ...submitters]);
  const suggestions = [...new Set(['anyone', 'creator', ...named.filter((one) => !one.startsWith('folder:'))])].sort();
  const rights = { suggestions, errorOf: principalError, placeholder: 'Nobody' };
  return (
    <>
      <Section title="Workflow" about="New items start on its latest version. Those that exist keep theirs.">
        {isNew && <NameInput hint="It begins the folder’s mail address, and cannot be changed later." />}
        <div className="columns">
          <NameSelect name="workflow" label="Workflow" names={workflows} none="None: it only stores items" />
          <Choice name="adhoc" label="Items bring their own workflow" of={ADHOC} />
        </div>
      </Section>
      <Section
        title="Rights"
        about={
          <>
            Each entry is an address, a role such as <code>role:finance</code>, an item’s <code>creator</code>, or{' '}
            <code>anyone</code>. Press Enter after each.
          </>
        }
      >
        <ListInput
          name="submitters"
          label="Who may submit"
          {...rights}
          suggestions={[...suggestions, ...folders.map(({ name }) => `folder:${name}`)]}
          hint="“anyone” includes strangers who send mail. “folder:NAME” takes what that folder passes on."
        />
        <ListInput name="readers" label="Who may read all items" {...rights} />
        <ListInput name="managers" label="Who manages it" {...rights} hint="They read, change and delete its items." />
      </Section>
      <Section title="Mail">
        <ListInput name="aliases" label="Other addresses that it takes mail at" errorOf={addressError} />
        <ExactInput name="from" label="Send its mail from" inputMode="email" placeholder="Its own address" />
      </Section>
      <Schedules />
    </>
  );
}

function Overview({ doc: { name, workflow } }: { doc: Folder }) {
  return (
    <Card>
      <Facts
        of={[
          ['Workflow', workflow && <Link href={`/workflows/${workflow}`}>Open {workflow} in the designer</Link>],
          [
            'Outgoing mail',
            <Link key="mail" href={`/outbox?folder=${name}`}>
              See it in the outbox
            </Link>,
          ],
          ['Retention', <Retention key="retention" name={name} />],
        ]}
      />
    </Card>
  );
}

function summarize([first = 'Nobody', ...others]: string[]): string {
  return others.length > 0 ? `${first} and ${others.length} more` : first;
}

const folders = collection<Folder, Values>({
  key: 'folder',
  noun: 'folder',
  heading: 'Folders',
  icon: FoldersIcon,
  purpose: 'A folder holds items of one kind, and has its own mail address, workflow and rights.',
  list: async () => (await call('GET /folders')).folders,
  read: (name) => call('GET /folders/:name', { params: { name } }),
  put: (name, body) => call('PUT /folders/:name', { params: { name }, body }),
  valuesOf: (doc = BLANK) => ({
    ...doc,
    workflow: doc.workflow ?? '',
    from: doc.from ?? '',
    schedules: (doc.schedules ?? []).map(scheduleValuesOf),
  }),
  // Empty lists must be sent, because a missing `submitters` would let anyone submit.
  bodyOf: (values) => ({
    ...values,
    workflow: values.workflow || null,
    from: values.from || null,
    schedules: values.schedules.map(scheduleOf),
  }),
  summary: ({ address }) => address,
  columns: [
    { id: 'workflow', header: 'Workflow', cell: ({ workflow }) => workflow ?? <span className="muted">None</span> },
    { id: 'submitters', header: 'Who may submit', cell: ({ submitters }) => summarize(submitters) },
    { id: 'managers', header: 'Managed by', cell: ({ managers }) => summarize(managers) },
  ],
  Status: Overview,
  Fields,
});

export default function Folders() {
  return <Collections title="Folders" subtitle="Where items live, and who may do what with them." of={[folders]} />;
}
