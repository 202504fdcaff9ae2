import { useForm, useWatch } from 'react-hook-form';
import { useLocation } from 'wouter';
import { call } from '../../api/call.ts';
import { useMe } from '../../api/session.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Input, Select } from '../../ui/form.tsx';
import { setAt } from './draft/json-edits.ts';
import { lineAt, printJson, readJson } from './draft/json-text.ts';
import { textOf } from './draft/outline.ts';
import { draftOf, draftStorageOf } from './draft/storage.ts';

async function readText(file: File): Promise<string> {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as JSON or CSV, in UTF-8.`);
  }
}

/** Imports a CSV file, and puts the findings above the table as comments. */
async function fromRows(file: File): Promise<string> {
  const { table, findings } = await call('POST /authoring/rows/import', { body: { csv: await readText(file) } });
  const remarks = findings.map(({ line, message }) =>
    `// ${file.name}${line ? `, line ${line}` : ''}: ${message}`.replace(/\s+/g, ' '),
  );
  return [...remarks, printJson(table), ''].join('\n');
}

/** Reads a table from a JSON file, inlining its script file, or from a CSV file. */
async function tableFromFiles(files: File[]): Promise<string> {
  const [file, second] = files.filter(({ name }) => !/\.(js|test\.json)$/i.test(name));
  if (!file || second) throw new Error('Choose one table, and its script file if it has one.');
  if (/\.[ct]sv$/i.test(file.name)) return fromRows(file);
  const text = await readText(file);
  const { value: table, faults } = readJson(text);
  if (!table) throw new Error(`${file.name}, line ${lineAt(text, faults[0]!.offset)}: ${faults[0]!.message}.`);
  const { scriptFile } = table;
  if (typeof scriptFile !== 'string' || 'script' in table) return text;
  const script = files.find(({ name }) => name === scriptFile.replace(/^\.\//, ''));
  if (!script) throw new Error(`${file.name} needs ${scriptFile}. Choose both files.`);
  return setAt(setAt(text, ['scriptFile'], undefined), ['script'], (await readText(script)).split('\n'));
}

/** If a table has a `name`, it must be the name under which it is published. */
const named = (text: string, name: string): string =>
  readJson(text).value?.name === undefined ? text : setAt(text, ['name'], name);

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
