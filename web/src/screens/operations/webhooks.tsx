import { Webhook as WebhookIcon } from 'lucide-react';
import { useState } from 'react';
import { useController, useForm, useWatch } from 'react-hook-form';
import { Link } from 'wouter';
import { call, type ResponseOf } from '../../api/call.ts';
import { withoutEmpty } from '../../settings/changes.ts';
import { collection, Collections } from '../../settings/collection.tsx';
import {
  Choice,
  errorUnlessIn,
  ExactInput,
  NameInput,
  PersonInput,
  Section,
  useFolderNames,
} from '../../settings/fields.tsx';
import { StatusCard, type CheckResult } from '../../settings/status-card.tsx';
import { Button } from '../../ui/button.tsx';
import { ShownOnce } from '../../ui/copy.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Badge } from '../../ui/feedback.tsx';
import { Checkbox, Form } from '../../ui/form.tsx';
import { Time } from '../../ui/format.tsx';
import { ListInput } from '../../ui/list-input.tsx';
import { Facts } from '../../ui/page.tsx';

export type Webhook = ResponseOf<'GET /webhooks/:name'>;

const OVERLAPS = { 0: 'No longer: it has leaked', 1: 'For an hour', 24: 'For a day', 168: 'For a week' };

export function State({ doc: { status } }: { doc: Webhook }) {
  if (status === 'off') return <Badge tone="bad">Switched off</Badge>;
  if (status === 'suspended') return <Badge tone="warn">Its user is deactivated</Badge>;
  return status === 'observing' ? <Badge tone="good">Listening</Badge> : <Badge>Only for scripts</Badge>;
}

function Rotate({ name, onClose }: { name: string; onClose(this: void): void }) {
  const form = useForm({ defaultValues: { hours: '24' } });
  const [secret, setSecret] = useState<string>();
  async function rotate({ hours }: { hours: string }): Promise<void> {
    setSecret(
      (await call('POST /webhooks/:name/rotate', { params: { name }, body: { overlapHours: Number(hours) } })).secret,
    );
  }
  if (secret) return <ShownOnce label="secret" {...{ secret, onClose }} />;
  return (
    <Dialog title="Replace the secret" onClose={onClose}>
      <Form form={form} submit="Make a new secret" onSubmit={rotate} onCancel={onClose}>
        <Choice
          name="hours"
          label="Sign with the old one too"
          of={OVERLAPS}
          hint="That is the time you have to give the endpoint the new one."
        />
      </Form>
    </Dialog>
  );
}

function Status({ doc }: { doc: Webhook }) {
  const { name, previous } = doc;
  const [isRotating, setRotating] = useState(false);
  async function test(): Promise<CheckResult> {
    const { status, reply, body } = await call('POST /webhooks/:name/test', { params: { name } });
    const words = (
      <>
        {status === 'sent' ? 'The call was taken' : 'The call failed'}: {reply} <code className="prose">{body}</code>
      </>
    );
    return [status === 'sent' ? 'good' : 'bad', words];
  }
  return (
    <StatusCard
      checks={{ 'Send a test call': test }}
      actions={<Button onClick={() => setRotating(true)}>Replace the secret</Button>}
    >
      <Facts
        of={[
          ['State', <State key="state" doc={doc} />],
          ['End of the old secret', previous && <Time at={previous.until} exact />],
          [
            'Calls',
            <Link key="calls" href={`/outbox?recipient=${name}`}>
              See them in the outbox
            </Link>,
          ],
        ]}
      />
      {isRotating && <Rotate name={name} onClose={() => setRotating(false)} />}
    </StatusCard>
  );
}

type Observes = NonNullable<Webhook['observes']>;
type Pattern = Observes['events'][number];
type Values = Partial<Pick<Webhook, 'name' | 'url' | 'enabled'>> & { listens: boolean; observes: Observes };

const EVENTS: Record<Pattern, string> = {
  'item.*': 'All that happens to items',
  'item.created': 'An item is created',
  'item.transitioned': 'An item changes state',
  'item.updated': 'An item is updated',
  'item.moved': 'An item is moved',
  'item.deleted': 'An item is deleted',
  'item.erased': 'An item is erased',
  'item.refused': 'An event is refused',
  'mail.*': 'All that happens to mail',
  'mail.sent': 'Mail is sent',
  'mail.failed': 'Mail fails',
};

function Events() {
  const { field, fieldState } = useController({ name: 'observes.events', rules: { required: 'Choose at least one.' } });
  const chosen = field.value as string[];
  const toggle = (event: string) =>
    field.onChange(chosen.includes(event) ? chosen.filter((one) => one !== event) : [...chosen, event]);
  function box([event, words]: [string, string]) {
    const isCovered = !event.endsWith('*') && chosen.includes(event.replace(/\..*/, '.*'));
    return (
      <label key={event} className="check" title={event}>
        <input
          type="checkbox"
          name={field.name}
          checked={isCovered || chosen.includes(event)}
          disabled={isCovered}
          onChange={() => toggle(event)}
        />
        {words}
      </label>
    );
  }
  return (
    <fieldset>
      <legend>Tell it when</legend>
      <div className="columns">
        {['item.', 'mail.'].map((group) => (
          <div key={group} className="stack tight">
            {Object.entries(EVENTS)
              .filter(([event]) => event.startsWith(group))
              .map(box)}
          </div>
        ))}
      </div>
      {fieldState.error && (
        <p className="field-error" role="alert">
          {fieldState.error.message}
        </p>
      )}
    </fieldset>
  );
}

function Fields({ isNew }: { isNew: boolean }) {
  const [listens, folders] = [useWatch<Values, 'listens'>({ name: 'listens' }), useFolderNames()];
  return (
    <>
      <Section title="Endpoint" about="Calls are signed as Standard Webhooks.">
        {isNew && <NameInput hint="Scripts call it by this name. It cannot be changed later." />}
        <ExactInput
          name="url"
          label="Address"
          required
          inputMode="url"
          placeholder="https://"
          hint="Auditors can see it, so put no secret in it."
        />
        <Checkbox name="enabled" label="Switched on" hint="An answer of 410 Gone switches it off." />
      </Section>
      <Section title="Events" about="An event names an item and its states, and holds nothing that people wrote.">
        <Checkbox name="listens" label="Tell it of events" hint="Otherwise only scripts call it." />
        {listens && (
          <>
            <Events />
            <div className="columns">
              <PersonInput
                name="observes.as"
                label="With the rights of"
                required
                hint="It hears only of what this user may see."
              />
              <ListInput
                name="observes.folders"
                label="In the folders"
                placeholder="All"
                suggestions={folders}
                errorOf={errorUnlessIn(folders, 'folder')}
              />
            </div>
          </>
        )}
      </Section>
    </>
  );
}

const webhooks = collection<Webhook, Values>({
  key: 'webhook',
  noun: 'webhook',
  heading: 'Webhooks',
  icon: WebhookIcon,
  purpose: 'Buckslip can call another system whenever something happens to an item.',
  list: async () => (await call('GET /webhooks')).webhooks,
  read: (name) => call('GET /webhooks/:name', { params: { name } }),
  put: (name, { url, observes, enabled }: Webhook) =>
    call('PUT /webhooks/:name', { params: { name }, body: { url, observes, enabled } }),
  removal: {
    effect: 'It hears of nothing more, calls that are waiting fail, and its secret is lost.',
    remove: (name) => call('DELETE /webhooks/:name', { params: { name } }),
  },
  valuesOf: (doc) => ({
    name: doc?.name,
    url: doc?.url,
    enabled: doc?.enabled ?? true,
    listens: !doc || Boolean(doc.observes),
    observes: { as: '', events: ['item.transitioned'], folders: [], ...doc?.observes },
  }),
  bodyOf: ({ url, enabled, listens, observes }) =>
    withoutEmpty({ url, enabled: enabled ? undefined : false, observes: listens ? observes : undefined }) as object,
  secretOf: ({ secret }) => secret,
  summary: ({ url }) => url,
  columns: [
    { id: 'as', header: 'With the rights of', cell: ({ observes }) => observes?.as },
    { id: 'state', header: 'State', cell: (doc) => <State doc={doc} /> },
  ],
  Status,
  Fields,
});

export default function Webhooks() {
  return <Collections title="Webhooks" subtitle="Other systems that are told what happens here." of={[webhooks]} />;
}
