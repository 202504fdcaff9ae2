import { useForm, useWatch } from 'react-hook-form';
import { useLocation } from 'wouter';
import { useMe } from '../../api/session.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Input, Select } from '../../ui/form.tsx';
import { named, tableFromFiles } from './draft/from-files.ts';
import { printJson, readJson } from './draft/json-text.ts';
import { textOf } from './draft/outline.ts';
import { draftOf, draftStorageOf } from './draft/shelf.ts';

const SAMPLES = import.meta.glob<string>(['../../../../workflows/*.json', '!**/*.test.json'], {
  query: '?raw',
  import: 'default',
  eager: true,
});

const BARE = {
  description: 'An item is open until its creator closes it.',
  final: ['Closed'],
  rows: [
    { name: 'Submit', event: 'onCreate', newState: 'Open' },
    { name: 'Close', event: 'onChange', state: 'Open', manual: true, by: ['creator'], newState: 'Closed' },
  ],
};

const STARTERS = new Map([
  ['Two states', `${printJson(BARE)}\n`],
  ...Object.entries(SAMPLES).map(([path, text]) => [`Sample: ${/([^/]+)\.json$/.exec(path)?.[1]}`, text] as const),
]);

const NAME = { value: /^[a-z0-9][a-z0-9_-]*$/, message: 'Use lower-case letters, digits, - and _.' };

interface Values {
  name: string;
  starter: string;
  files?: FileList;
}

export function NewTable({ taken, onClose }: { taken: string[]; onClose(this: void): void }) {
  const storage = draftStorageOf(useMe().email);
  const [, navigate] = useLocation();
  const form = useForm<Values>({ defaultValues: { name: '', starter: 'Two states' } });
  const starter = STARTERS.get(useWatch({ control: form.control, name: 'starter' }));

  async function make({ name, files }: Values): Promise<void> {
    const text = named(starter ?? (await tableFromFiles(Array.from(files ?? []))), name);
    if (!storage.save(name, draftOf(text, { version: 0, text: '' })))
      throw new Error('This browser has no room for the draft.');
    navigate(`/workflows/${name}`);
  }

  return (
    <Dialog title="New workflow" onClose={onClose}>
      <Form form={form} submit="Open in the designer" onSubmit={make} onCancel={onClose}>
        <Input
          name="name"
          label="Name"
          required
          maxLength={37}
          autoComplete="off"
          autoCapitalize="none"
          rules={{
            pattern: NAME,
            validate: (name: string) => !taken.includes(name) || 'There is a workflow of that name already.',
          }}
        />
        <Select name="starter" label="Begin with" hint={starter && textOf(readJson(starter).value?.description)}>
          {Array.from(STARTERS.keys(), (label) => (
            <option key={label}>{label}</option>
          ))}
          <option value="file">A file of mine…</option>
        </Select>
        {!starter && (
          <Input
            name="files"
            type="file"
            label="File"
            multiple
            required
            accept=".json,.jsonc,.js,.csv,.tsv"
            rules={{ shouldUnregister: true }}
            hint="A table in JSON, with its script file if it has one, or rows in CSV."
          />
        )}
      </Form>
    </Dialog>
  );
}
