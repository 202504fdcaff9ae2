import { useForm, useWatch } from 'react-hook-form';
import type { JsonObject } from '../../../../../src/model/json.ts';
import { schemaOf } from '../../../items/schema.ts';
import { Checkbox, Form, Input, Select, TextArea } from '../../../ui/form.tsx';
import { Controls } from '../../../items/form/controls.tsx';
import { draftOf, fieldsOf, patchBetween, type Draft } from '../../../items/form/draft.ts';
import { formOf } from '../../../items/form/shape.ts';
import { useDesigner } from '../context.ts';
import { readJson } from '../draft/json-text.ts';
import { objectOf } from '../draft/outline.ts';
import { exampleFields, shortName, type Step } from './defaults.ts';
import { JsonField } from './json-field.tsx';
import { FIRST_NEWS, isNews, newsFor, NewsFields, newsStep, type News } from './news.tsx';
import type { Simulation, SimulationResult } from './use-simulation.ts';

interface Values {
  news: News;
  /** The fields that an answer to a task sets, as JSON. */
  task: string;
  /** The verb of a scenario step. For an answer or a transition, a colon and its name follow. */
  action: string;
  by: string;
  subject: string;
  words: string;
  fields: Draft;
  /** Used instead of `fields` if the table declares none. */
  json: string;
  files: string;
  verified: boolean;
}

const partsOf = (action: string) => [action.split(':', 1)[0]!, action.slice(action.indexOf(':') + 1)] as const;

const TAKES: Record<string, (keyof Values)[]> = {
  create: ['subject', 'fields', 'files'],
  mail: ['subject', 'words', 'files', 'verified'],
  answer: ['words', 'task'],
  reply: ['words', 'verified'],
  followUp: ['words', 'files', 'verified'],
  transition: ['fields', 'words'],
  edit: ['fields', 'files'],
};

function actionsFor(item: SimulationResult['item']): [action: string, words: string][] {
  if (!item)
    return [
      ['create', 'Submits an item'],
      ['mail', 'Mails an item in'],
    ];
  const pair = (action: string, words: string): [string, string] => [action, words];
  return [
    ...(item.pending.length ? item.choices : []).map((choice) => pair(`answer:${choice}`, `Answers “${choice}”`)),
    ...item.transitions.map((name) => pair(`transition:${name}`, `Presses “${name}”`)),
    ...(item.asked.length ? [pair('reply', 'Replies to the request')] : []),
    ['edit', 'Edits the fields'],
    ['followUp', 'Mails in the thread'],
    ['delete', 'Deletes the item'],
  ];
}

const ifAny = (fields: JsonObject = {}) => (Object.keys(fields).length ? fields : undefined);

function stepOf({ action, by, subject, words, files, verified, news, task }: Values, given: JsonObject): Step {
  const [verb, name] = partsOf(action);
  if (isNews(verb)) return newsStep(verb, news);

  const fields = ifAny(given);
  const names = files.split(',').flatMap((one) => one.trim() || []);
  const attachments = names.length ? names : undefined;
  const [said, sender] = [words || undefined, { by, verified: verified && undefined }];
  const steps: Record<string, Step> = {
    create: { create: subject, by, fields, attachments },
    mail: { mail: subject, ...sender, text: said, attachments },
    answer: { answer: name, by, comment: said, fields: ifAny(readJson(task).value) },
    reply: { reply: words, ...sender },
    followUp: { followUp: words, ...sender, attachments },
    transition: { transition: name, by, fields, comment: said },
    edit: { edit: given, by, attachments },
  };
  return steps[verb] ?? { delete: true, by };
}

/** The form for the next step. It also offers actions that the table may refuse, since those are worth trying. */
export function StepForm({
  simulation: { setting, play },
  item,
}: {
  simulation: Simulation;
  item: SimulationResult['item'];
}) {
  const { outline } = useDesigner();
  const schema = objectOf(outline.table.fields);
  const actions = [...actionsFor(item), ...(item ? newsFor(outline) : [])];
  const known = Object.keys(setting.people ?? {}).map(shortName);
  // A scenario takes a short name only for its own people, and a list may name others.
  const nameOf = (address: string) => (known.includes(shortName(address)) ? shortName(address) : address);
  const people = [...new Set([...known, ...(item?.asked ?? []).map(nameOf), 'outsider@example.org'])];
  const before = (item?.fields ?? {}) as JsonObject;
  const shape = formOf(schemaOf(schema), before, null, []);
  const hasForm = schema.properties !== undefined;
  const changesIn = ({ fields, json }: Values) =>
    hasForm ? patchBetween(before, fieldsOf(shape, fields)) : (readJson(json).value ?? {});
  const form = useForm<Values>({
    defaultValues: {
      action: actions[0]?.[0],
      by: nameOf(item?.pending[0] ?? people[0] ?? ''),
      subject: 'A trial item',
      words: '',
      fields: draftOf(shape, item ? before : exampleFields(schema), !item),
      json: '{}',
      task: '{}',
      news: FIRST_NEWS,
      files: '',
      verified: true,
    },
  });
  const [verb] = partsOf(useWatch({ control: form.control, name: 'action' }));
  const takes = (name: keyof Values) => TAKES[verb]?.includes(name);
  return (
    <Form form={form} submit="Play" onSubmit={(values) => play(stepOf(values, changesIn(values)))}>
      <div className="step-choice">
        {!isNews(verb) && (
          <Select name="by" label="Who">
            {people.map((person) => (
              <option key={person}>{person}</option>
            ))}
          </Select>
        )}
        <Select name="action" label="Does what">
          {actions.map(([action, words]) => (
            <option key={action} value={action}>
              {words}
            </option>
          ))}
        </Select>
      </div>
      {takes('subject') && <Input name="subject" label="Subject" />}
      {takes('fields') && (
        <details key={verb} className="step-fields" open={verb !== 'transition'}>
          <summary>Fields</summary>
          {hasForm ? (
            <Controls form={shape} required={false} />
          ) : (
            <JsonField name="json" label="Those to set, as JSON" />
          )}
        </details>
      )}
      {isNews(verb) && <NewsFields verb={verb} />}
      {takes('task') && (
        <details className="step-fields">
          <summary>If it is a task</summary>
          <JsonField name="task" label="What the answer fills in, as JSON" />
        </details>
      )}
      {takes('words') && (
        <TextArea name="words" rows={takes('verified') ? 2 : 1} label={takes('verified') ? 'They write' : 'Comment'} />
      )}
      {takes('files') && <Input name="files" label="Attachments" placeholder="File names, such as receipt.pdf" />}
      {takes('verified') && <Checkbox name="verified" label="The sender is verified" />}
    </Form>
  );
}
