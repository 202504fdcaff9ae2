import { Plus, X } from 'lucide-react';
import { useId, useState } from 'react';
import { useForm, useWatch } from 'react-hook-form';
import { Button, IconButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Input, Select } from '../../ui/form.tsx';
import { labelOf } from './columns.tsx';
import { MEASURE, searchName, TESTS, type Condition } from './search.ts';
import type { Criteria } from './use-criteria.ts';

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

export function Conditions({ criteria, fields }: { criteria: Criteria; fields: string[] }) {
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
