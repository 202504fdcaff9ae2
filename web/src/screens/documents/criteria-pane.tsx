import { Plus, X } from 'lucide-react';
import { Fragment, useId, useState } from 'react';
import { useForm, useWatch } from 'react-hook-form';
import { useRead } from '../../api/hooks.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FilterInput, FilterSelect, FolderFilter, PeriodFilter } from '../../ui/filters.tsx';
import { Form, Input, Select } from '../../ui/form.tsx';
import { labelOf, type Found } from './columns.tsx';
import { MEASURE, searchName, TESTS, type Condition } from './search.ts';
import { STATUSES, type Criteria } from './use-criteria.ts';

const HINTS = { text: 'A word or a phrase. * stands for any part of a word.', measure: 'Like 1250.50 or 2027-03-31.' };

interface EditorProps {
  condition?: Condition;
  fields: string[];
  onSave(this: void, condition: Condition): void;
  onClose(this: void): void;
}

function Editor({ condition = { field: '', test: 'has', value: '' }, fields, onSave, onClose }: EditorProps) {
  const form = useForm({ defaultValues: condition, shouldUnregister: true });
  const listId = useId();
  const { takes } = TESTS[useWatch({ control: form.control, name: 'test' }) ?? condition.test];
  const checkField = (field: string) => /^\p{L}/u.test(searchName(field)) || 'A name must begin with a letter.';
  const checkValue = (value: string, { test }: Record<string, unknown>) =>
    TESTS[test as Condition['test']].takes === 'measure'
      ? MEASURE.test(value) || 'This must be a number or a date.'
      : /[\p{L}\p{N}]/u.test(value) || 'This must have a letter or a digit.';
  async function save(values: Condition): Promise<void> {
    onSave(values);
    onClose();
  }
  return (
    <Dialog title="Condition on a field" onClose={onClose}>
      <Form form={form} submit="Apply" onSubmit={save} onCancel={onClose}>
        <Input name="field" label="Field" list={listId} autoComplete="off" required rules={{ validate: checkField }} />
        <datalist id={listId}>
          {[...fields, 'subject', 'filename', 'to', 'cc'].map((field, index) => (
            <option key={index} value={field} />
          ))}
        </datalist>
        <Select name="test" label="Test">
          {Object.entries(TESTS).map(([test, { words }]) => (
            <option key={test} value={test}>
              {words}
            </option>
          ))}
        </Select>
        {takes && <Input name="value" label="Value" hint={HINTS[takes]} required rules={{ validate: checkValue }} />}
      </Form>
    </Dialog>
  );
}

function Conditions({ criteria, fields }: { criteria: Criteria; fields: string[] }) {
  const { conditions, setConditions } = criteria;
  const [place, edit] = useState<number>();
  return (
    <div className="stack tight">
      {conditions.map(({ field, test, value }, index) => {
        const words = `${labelOf(field)} ${TESTS[test].words} ${value}`.trim();
        return (
          <div key={index} className="condition">
            <button type="button" className="grow" onClick={() => edit(index)}>
              {words}
            </button>
            <IconButton
              icon={X}
              label={`Remove: ${words}`}
              onClick={() => setConditions(conditions.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <Button icon={Plus} onClick={() => edit(conditions.length)}>
        Condition on a field
      </Button>
      {place !== undefined && (
        <Editor
          condition={conditions[place]}
          fields={fields}
          onSave={(condition) => setConditions(conditions.toSpliced(place, 1, condition))}
          onClose={() => edit(undefined)}
        />
      )}
    </div>
  );
}

const SYNTAX = [
  ['hotel berlin', 'both words'],
  ['"late delivery"', 'this phrase'],
  ['deliver*', 'any ending'],
  ['m?ller', 'any one letter'],
  ['taxi OR train', 'either word'],
  ['-draft', 'without it'],
  ['filename:*.pdf', 'in a field'],
  ['amount:10..25', 'in a range'],
];

function Help() {
  return (
    <details className="search-help small">
      <summary className="muted">How to search</summary>
      <dl>
        {SYNTAX.map(([example, meaning]) => (
          <Fragment key={example}>
            <dt>
              <code>{example}</code>
            </dt>
            <dd className="muted">{meaning}</dd>
          </Fragment>
        ))}
      </dl>
      <p className="muted">Attachments are searched too. Capitals and accents do not matter.</p>
    </details>
  );
}

function StateFilter({ folder, rows }: { folder?: string; rows: Found[] }) {
  const folders = useRead('GET /states').data?.folders.filter(({ name }) => !folder || name === folder) ?? [];
  const states = new Set([...folders.flatMap((one) => one.states), ...rows.flatMap(({ state }) => state ?? [])]);
  const options = Array.from(states, (state) => [state, state] as const).sort(([a], [b]) => a.localeCompare(b));
  return <FilterSelect name="state" label="State" options={[['', 'Any'], ...options]} />;
}

interface CriteriaPaneProps {
  criteria: Criteria;
  rows: Found[];
  fields: string[];
  onDone(this: void): void;
}

export function CriteriaPane({ criteria, rows, fields, onDone }: CriteriaPaneProps) {
  const { filters, isAny, clear } = criteria;
  return (
    <div className="criteria" role="search" aria-label="Criteria">
      <FilterInput name="q" label="Words" placeholder="Search text and files" />
      <div className="criteria-more">
        <Help />
        <FolderFilter seen={rows.map(({ folder }) => folder)} />
        <div className="criteria-pair">
          <StateFilter folder={filters.folder} rows={rows} />
          <FilterSelect name="status" label="Status" options={[['', 'Any'], ...Object.entries(STATUSES)]} />
        </div>
        {filters.overdueDays && (
          <FilterInput name="days" label="Days in one state" type="number" min={0} placeholder="7" />
        )}
        <FilterInput name="from" label="Sender" placeholder="Name or address" />
        <FilterSelect
          name="dated"
          label="Dates"
          options={[
            ['', 'When it was received'],
            ['sent', 'When it is dated'],
          ]}
        />
        <PeriodFilter />
        <FilterSelect
          name="files"
          label="Files"
          options={[
            ['', 'Any'],
            ['unreadable', 'Could not be read'],
          ]}
        />
        <Conditions criteria={criteria} fields={fields} />
        {isAny && (
          <Button variant="quiet" onClick={clear}>
            Clear all
          </Button>
        )}
        <Button variant="primary" className="button one-pane" onClick={onDone}>
          Show the results
        </Button>
      </div>
    </div>
  );
}
