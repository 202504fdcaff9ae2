import { PanelBottom } from 'lucide-react';
import { call, type ResponseOf } from '../../api/call.ts';
import { collection, Collections } from '../../settings/collection.tsx';
import { NameInput, Section } from '../../settings/fields.tsx';
import { TextArea } from '../../ui/form.tsx';

type Footer = ResponseOf<'GET /footers/:name'>;

const MAX_SUMMARY = 120;

function Fields({ isNew }: { isNew: boolean }) {
  return (
    <Section title="Text" about="Wherever a reply has it, it is not taken for the words of the sender.">
      {isNew && <NameInput hint="It cannot be changed later." />}
      <TextArea
        name="text"
        label="What the gateway adds"
        required
        rows={8}
        hint="Paste it from a reply. Each paragraph is recognised by itself, however it is wrapped."
      />
    </Section>
  );
}

const footers = collection<Footer, Partial<Footer>>({
  key: 'footer',
  noun: 'footer',
  heading: 'Footers',
  icon: PanelBottom,
  purpose:
    'If your mail gateway adds a footer or a banner that Buckslip does not know, every approval needs confirming.',
  list: async () => (await call('GET /footers')).footers,
  read: (name) => call('GET /footers/:name', { params: { name } }),
  put: (name, { text }: Footer) => call('PUT /footers/:name', { params: { name }, body: { text } }),
  removal: {
    effect: 'Replies that have this text may need confirming again.',
    remove: (name) => call('DELETE /footers/:name', { params: { name } }),
  },
  valuesOf: (doc) => ({ name: doc?.name, text: doc?.text ?? '' }),
  bodyOf: ({ text }) => ({ text }),
  summary: ({ text }) => (text.length > MAX_SUMMARY ? `${text.slice(0, MAX_SUMMARY)}…` : text),
  columns: [],
  Fields,
});

export default function Footers() {
  return (
    <Collections
      title="Footers"
      subtitle="The footers and banners that your mail gateway adds to replies."
      of={[footers]}
    />
  );
}
