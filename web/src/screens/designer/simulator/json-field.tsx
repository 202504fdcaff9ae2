import { useController } from 'react-hook-form';
import type { JsonObject } from '../../../../../src/model/json.ts';
import { Field } from '../../../ui/form.tsx';
import { jsonCompletion } from '../code/completions.ts';
import { Editor } from '../code/editor.tsx';
import { lineAt, readJson } from '../draft/json-text.ts';

function validate(text: string): string | undefined {
  const [fault] = readJson(text).faults ?? [];
  return fault && `Line ${lineAt(text, fault.offset)}: ${fault.message}.`;
}

/** A form field for the text of a JSON object, with its keys completed from a schema. */
export function JsonField({
  name,
  schema,
  ...labelling
}: {
  name: string;
  label: string;
  hint?: string;
  schema?: JsonObject;
}) {
  const { field, fieldState } = useController<Record<string, string>>({ name, rules: { validate } });
  return (
    <Field {...labelling} error={fieldState.error?.message}>
      {(control) => (
        <Editor
          ownUndo
          label={labelling.label}
          describedBy={control['aria-describedby']}
          language="json"
          value={field.value ?? '{}'}
          onChange={field.onChange}
          complete={jsonCompletion(schema)}
        />
      )}
    </Field>
  );
}
