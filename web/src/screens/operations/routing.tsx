import { useState } from 'react';
import { get, useForm, useFormContext } from 'react-hook-form';
import { call, type ResponseOf } from '../../api/call.ts';
import { useRead } from '../../api/hooks.ts';
import { withoutEmpty } from '../../settings/changes.ts';
import { Editor, useStored, type Editable } from '../../settings/editor.tsx';
import {
  Choice,
  distinctIn,
  ExactInput,
  FolderSelect,
  NameSelect,
  Rows,
  Section,
  useText,
} from '../../settings/fields.tsx';
import { listOf, oneOrMany, RuleList, type RuleDescription } from '../../settings/rule-list.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Badge, Loaded, Note } from '../../ui/feedback.tsx';
import { Form, Input, TextArea } from '../../ui/form.tsx';
import { ListInput } from '../../ui/list-input.tsx';
import { Facts, Page } from '../../ui/page.tsx';

export type Routing = ResponseOf<'GET /routing'>;
type Rule = Routing['rules'][number];

const CONDITIONS = {
  envelopeTo: 'Sent to',
  from: 'From',
  subject: 'Subject',
  source: 'Fetched from the mailbox',
  envelopeFrom: 'Envelope sender',
};
type Condition = keyof typeof CONDITIONS;

interface RuleValues extends Record<Condition, string[]> {
  name: string;
  folder: string;
  headers: { name: string; patterns: string[] }[];
}

interface Values {
  mode: Routing['mode'];
  catchAll: string;
  rules: RuleValues[];
}

const eachCondition = <Value,>(of: (key: Condition) => Value) =>
  Object.fromEntries(Object.keys(CONDITIONS).map((key) => [key, of(key as Condition)])) as Record<Condition, Value>;

const ruleValuesOf = (rule: Rule): RuleValues => ({
  name: rule.name ?? '',
  folder: rule.folder,
  ...eachCondition((key) => listOf(rule[key])),
  headers: Object.entries(rule.headers ?? {}).map(([name, patterns]) => ({ name, patterns: listOf(patterns) })),
});

const ruleOf = (rule: RuleValues) =>
  withoutEmpty({
    name: rule.name,
    ...eachCondition((key) => oneOrMany(rule[key])),
    headers: Object.fromEntries(rule.headers.map(({ name, patterns }) => [name, oneOrMany(patterns)])),
    folder: rule.folder,
  }) as Rule;

export const routingOf = ({ mode, rules, catchAll }: Values): Routing => ({
  mode,
  rules: rules.map(ruleOf),
  catchAll: catchAll || null,
});

export const ROUTING: Editable<Routing, Values> = {
  valuesOf: (doc) => ({
    mode: doc?.mode ?? 'first',
    catchAll: doc?.catchAll ?? '',
    rules: doc?.rules.map(ruleValuesOf) ?? [],
  }),
  bodyOf: routingOf,
  read: () => call('GET /routing'),
  put: (_name, body) => call('PUT /routing', { body }),
};

type Explanation = ResponseOf<'POST /routing/test'>;

const BLANK = { source: '', envelopeTo: '', from: '', subject: '', raw: '' };

const REASONS: Record<Explanation['reason'], string> = {
  address: 'It is sent to the folder’s own address.',
  reply: 'It is a reply, and joins its item.',
  source: 'That mailbox puts all its mail there.',
  rule: 'A rule takes it.',
  catchAll: 'No rule matches, and that is the catch-all.',
  unmatched: 'No rule matches, and there is no catch-all.',
  refused: 'No folder has that address, and no rule names it.',
};

function Outcome({ of: { folders, reason, tried } }: { of: Explanation }) {
  const nowhere = reason === 'refused' ? 'It would be refused.' : 'It would stay in the mailbox.';
  const labels: Record<string, string> = CONDITIONS;
  return (
    <div className="stack">
      <Note tone={reason === 'refused' || reason === 'unmatched' ? 'warn' : 'good'}>
        <strong>{folders.length > 0 ? `It would go to ${folders.join(' and ')}.` : nowhere}</strong> {REASONS[reason]}
      </Note>
      {tried.length > 0 && (
        <Facts
          of={tried.map(({ rule, failed }) => [
            rule,
            failed ? (
              `“${labels[failed] ?? failed.replace('headers/', '')}” does not match`
            ) : (
              <Badge tone="good">Matches</Badge>
            ),
          ])}
        />
      )}
    </div>
  );
}

function Sample() {
  const sources = useRead('GET /sources').data?.sources.map(({ name }) => name) ?? [];
  const isFetched = Boolean(useText('source'));
  return (
    <>
      {sources.length > 0 && (
        <NameSelect name="source" label="It comes from the mailbox" names={sources} none="None: it is delivered here" />
      )}
      <div className="columns">
        <ExactInput name="envelopeTo" label="Sent to" inputMode="email" required={!isFetched} />
        <ExactInput name="from" label="From" inputMode="email" />
      </div>
      <Input name="subject" label="Subject" autoComplete="off" />
      <TextArea
        name="raw"
        label="Other headers, or a whole message"
        rows={2}
        spellCheck={false}
        placeholder="X-Priority: 1"
      />
    </>
  );
}

/** A dialog that is open while `routing` is set. It keeps the sample message, to try it again after a change. */
function TryMessage({ routing, onClose }: { routing?: Routing; onClose(this: void): void }) {
  const form = useForm({ defaultValues: BLANK });
  const [last, setLast] = useState<{ routing?: Routing; outcome: Explanation }>();
  async function explain({ envelopeTo, ...sample }: typeof BLANK): Promise<void> {
    const recipient = sample.source ? { headers: { 'Delivered-To': envelopeTo } } : { envelopeTo };
    const body = { ...(withoutEmpty({ ...sample, ...recipient }) as object), routing };
    setLast({ routing, outcome: await call('POST /routing/test', { body }) });
  }
  if (!routing) return null;
  return (
    <Dialog title="Where would this message go?" onClose={onClose}>
      <Form form={form} submit="Try it" onSubmit={explain}>
        <Sample />
        <div className="verdict" aria-live="polite">
          {last?.routing === routing && <Outcome of={last.outcome} />}
        </div>
      </Form>
    </Dialog>
  );
}

const MODES = { first: 'Only the first gets the mail', all: 'Each gets a copy' };

const describe = (rule: RuleValues): RuleDescription => ({
  title: rule.folder ? `${rule.name || 'Mail'} → ${rule.folder}` : rule.name || 'New rule',
  conditions: [
    ...Object.entries(CONDITIONS).map(([key, words]): [string, string[]] => [
      words,
      rule[key as keyof typeof CONDITIONS],
    ]),
    ...rule.headers.map(({ name, patterns }): [string, string[]] => [`${name}:`, patterns]),
  ],
});

function RuleFields({ at }: { at: string }) {
  const sources = useRead('GET /sources').data?.sources.map(({ name }) => name);
  const headers = distinctIn((values: Values) => (get(values, at) as RuleValues).headers.map(({ name }) => name));
  const condition = (key: keyof typeof CONDITIONS) => ({
    name: `${at}.${key}`,
    label: CONDITIONS[key],
    placeholder: 'Any',
  });
  return (
    <>
      <div className="columns">
        <Input name={`${at}.name`} label="Name of the rule" autoComplete="off" />
        <FolderSelect name={`${at}.folder`} label="Put the mail in" required />
      </div>
      <div className="columns">
        <ListInput {...condition('envelopeTo')} />
        <ListInput {...condition('from')} />
      </div>
      <ListInput
        {...condition('subject')}
        phrases
        hint="A pattern covers the whole text: *invoice* finds that word anywhere. Press Enter to add another."
      />
      <div className="columns">
        <ListInput {...condition('source')} suggestions={sources} />
        <ListInput {...condition('envelopeFrom')} />
      </div>
      <Rows name={`${at}.headers`} noun="header" blank={{ name: '', patterns: [] }}>
        {(row) => (
          <>
            <ExactInput name={`${row}.name`} label="Header" required rules={headers} placeholder="X-Priority" />
            <ListInput name={`${row}.patterns`} label="Its value" required phrases />
          </>
        )}
      </Rows>
    </>
  );
}

function Fields({ onTry }: { onTry(this: void, draft: Routing): void }) {
  const { getValues, trigger } = useFormContext<Values>();
  const tryDraft = async () => (await trigger(undefined, { shouldFocus: true })) && onTry(routingOf(getValues()));
  return (
    <>
      <Section
        title="Rules"
        about="They are tried from the top, and one matches when all its conditions do. A match is no permission: the folder still decides who may submit."
      >
        <RuleList
          blank={ruleValuesOf({ folder: '' })}
          empty="No rules yet. Mail to a folder’s own address needs none."
          describe={describe}
          Fields={RuleFields}
        />
        <div className="columns">
          <Choice name="mode" label="If several rules match" of={MODES} />
          <FolderSelect name="catchAll" label="If none matches, put it in" none="No catch-all folder" />
        </div>
      </Section>
      <Section title="Try it" about="With the rules as they stand above, saved or not.">
        <div>
          <Button onClick={() => void tryDraft()}>Where would a message go?</Button>
        </div>
      </Section>
    </>
  );
}

export default function RoutingScreen() {
  const query = useStored('routing', '', ROUTING.read);
  const [draft, setDraft] = useState<Routing>();
  return (
    <Page title="Routing" subtitle="Where mail goes that is sent to no folder’s own address.">
      <Loaded query={query}>
        {(doc) => (
          <Editor of={ROUTING} doc={doc}>
            <Fields onTry={setDraft} />
          </Editor>
        )}
      </Loaded>
      <TryMessage routing={draft} onClose={() => setDraft(undefined)} />
    </Page>
  );
}
