import { useState } from 'react';
import { get, useFormContext } from 'react-hook-form';
import { useRead } from '../../../api/hooks.ts';
import { Editor, useStored } from '../../../settings/editor.tsx';
import { Choice, distinctIn, ExactInput, FolderSelect, Rows, Section } from '../../../settings/fields.tsx';
import { RuleList, type RuleDescription } from '../../../settings/rule-list.tsx';
import { Button } from '../../../ui/button.tsx';
import { Loaded } from '../../../ui/feedback.tsx';
import { Input } from '../../../ui/form.tsx';
import { ListInput } from '../../../ui/list-input.tsx';
import { Page } from '../../../ui/page.tsx';
import { TryMessage } from './try-message.tsx';
import { CONDITIONS, ROUTING, routingOf, ruleValuesOf, type Routing, type RuleValues, type Values } from './values.ts';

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
