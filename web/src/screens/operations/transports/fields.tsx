import { useRead } from '../../../api/hooks.ts';
import {
  Choice,
  distinctIn,
  ExactInput,
  errorUnlessIn,
  NameInput,
  Rows,
  Section,
  useFolderNames,
  useText,
  IntegerInput,
} from '../../../settings/fields.tsx';
import { RuleList, type RuleDescription } from '../../../settings/rule-list.tsx';
import { Note } from '../../../ui/feedback.tsx';
import { Input, TextArea } from '../../../ui/form.tsx';
import { formatBytes } from '../../../ui/format.tsx';
import { ListInput } from '../../../ui/list-input.tsx';
import { LoginFields, SECRETS_NOTE, ServerFields } from '../server-fields.tsx';
import { ruleValuesOf, TYPES, type RuleValues, type Values } from './values.ts';

const PERIODS = { second: 'Second', minute: 'Minute', hour: 'Hour', day: 'Day' };
const URGENCY: Record<string, string> = {
  '': 'Any mail',
  true: 'Requests and sign-in links',
  false: 'All but requests and sign-in links',
};

function UseInput({ name, label }: { name: string; label: string }) {
  const own = useText('name');
  const others = useRead('GET /transports').data?.transports.map((one) => one.name) ?? [];
  const names = ['builtin', ...others.filter((one) => one !== own)];
  const hint = 'Up to five transports. The next takes over while one is down.';
  return (
    <ListInput
      {...{ name, label, hint }}
      required
      suggestions={names}
      errorOf={errorUnlessIn(names, 'other transport')}
    />
  );
}

function RuleFields({ at }: { at: string }) {
  return (
    <>
      <div className="columns">
        <ListInput
          name={`${at}.to`}
          label="Recipient"
          placeholder="Any"
          hint="* is any text, and ? is one character."
        />
        <ListInput name={`${at}.from`} label="Sender" placeholder="Any" />
      </div>
      <div className="columns">
        <ListInput name={`${at}.folder`} label="Folder" placeholder="Any" suggestions={useFolderNames()} />
        <Choice name={`${at}.urgent`} label="Kind" of={URGENCY} />
      </div>
      <div className="columns">
        <IntegerInput name={`${at}.minBytes`} label="At least, in bytes" />
        <IntegerInput name={`${at}.maxBytes`} label="At most, in bytes" />
      </div>
      <UseInput name={`${at}.use`} label="Send it by" />
    </>
  );
}

const describe = ({ to, from, folder, urgent, minBytes, maxBytes, use }: RuleValues): RuleDescription => ({
  title: use.length > 0 ? `Send by ${use.join(', or else ')}` : 'New rule',
  conditions: [
    ['To', to],
    ['From', from],
    ['In the folder', folder],
    ['', urgent ? [URGENCY[urgent] ?? ''] : []],
    ['At least', minBytes === '' ? [] : [formatBytes(minBytes)]],
    ['At most', maxBytes === '' ? [] : [formatBytes(maxBytes)]],
  ],
});

function DeliveryFields() {
  const domains = distinctIn(({ keys }: Values) => keys.map(({ domain }) => domain));
  return (
    <>
      <Section title="Pace" about="These count for each node. Mail over the limit waits in the outbox.">
        <div className="columns">
          <IntegerInput name="rate.messages" label="Most messages" placeholder="No limit" />
          <Choice name="rate.per" label="In any" of={PERIODS} />
          <IntegerInput name="connections" label="Messages at once" placeholder="8" />
        </div>
      </Section>
      <Section
        title="DKIM signing"
        about="Signing starts when you save, and the record to publish then shows above. To change a key, change its selector."
      >
        <Rows name="keys" noun="domain" blank={{ domain: '', selector: 'buckslip1', privateKey: '' }}>
          {(at) => (
            <>
              <ExactInput name={`${at}.domain`} label="Domain" required rules={domains} placeholder="example.com" />
              <ExactInput name={`${at}.selector`} label="Selector" required />
              <TextArea
                name={`${at}.privateKey`}
                label="Private key"
                rows={1}
                spellCheck={false}
                placeholder="Kept, or made for you"
              />
            </>
          )}
        </Rows>
      </Section>
    </>
  );
}

export function Fields({ isNew }: { isNew: boolean }) {
  const [type, name] = [useText('type'), useText('name')];
  return (
    <>
      <Section title="Transport">
        {isNew && <NameInput hint="The one named “default” takes all mail. Others get what its rules pass on." />}
        <Choice name="type" label="Mail goes to" of={TYPES} />
        {type === 'discard' && name === 'default' && (
          <Note tone="warn">All outgoing mail would be thrown away, requests and sign-in links included.</Note>
        )}
        <Input name="description" label="Description" autoComplete="off" />
      </Section>
      {type === 'smtp' && (
        <>
          <Section title="Server">
            <ServerFields example="smtp.example.com" />
          </Section>
          <Section title="Account" about={SECRETS_NOTE}>
            <LoginFields optional />
          </Section>
        </>
      )}
      {type === 'classifier' ? (
        <Section title="Rules" about="Each recipient takes the first rule whose conditions all hold.">
          <RuleList blank={ruleValuesOf({})} empty="No rules yet." describe={describe} Fields={RuleFields} />
          <UseInput name="otherwise" label="Send all other mail by" />
        </Section>
      ) : (
        <DeliveryFields />
      )}
    </>
  );
}
