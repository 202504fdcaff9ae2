import { useImperativeHandle, useRef, useState, type Ref } from 'react';
import { FormProvider, useForm } from 'react-hook-form';
import { mergePatch, type JsonObject } from '../../../src/model/json.ts';
import { Loaded } from '../ui/feedback.tsx';
import { placeProblems } from '../ui/form.tsx';
import { useUnsaved } from '../ui/unsaved.ts';
import { Controls } from './form/controls.tsx';
import { controlAt, draftOf, fieldsOf, patchBetween, type Draft } from './form/draft.ts';
import { formOf } from './form/shape.ts';
import { useFieldsSchema, type Item } from './item.ts';
import { schemaOf } from './schema.ts';

export interface Task {
  /** Gives every field, or undefined once it has marked those that are empty or wrong. */
  read(): Promise<JsonObject | undefined>;
  /** Shows the server's problems beside their fields, and says whether all of them had a field. */
  place(error: Error): boolean;
}

interface TaskProps {
  names: string[];
  /** An answered task has nothing left to lose when the page is left. */
  isSent: boolean;
  ref: Ref<Task>;
}

function Fields({ names, isSent, ref, schema, present }: TaskProps & { schema: JsonObject; present: JsonObject }) {
  const [{ shape, first }] = useState(() => {
    const { parts } = formOf(schemaOf(schema), present, names, []);
    const made = { kind: 'group' as const, parts: parts.map((part) => ({ ...part, isRequired: true })) };
    return { shape: made, first: draftOf(made, present, true) };
  });
  const form = useForm({ defaultValues: { fields: first as object } });
  const frame = useRef<HTMLDivElement>(null);
  useUnsaved(form.formState.isDirty && !isSent);
  useImperativeHandle(ref, () => ({
    async read() {
      let given: JsonObject | undefined;
      await form.handleSubmit(({ fields }) => void (given = fieldsOf(shape, fields as Draft)))();
      // The server merges them into the item, so a part that was emptied must be sent as null.
      return given && mergePatch(patchBetween(fieldsOf(shape, first), given), given);
    },
    place: (error) => placeProblems(form, frame.current, error, (pointer) => controlAt(shape, pointer)),
  }));
  return (
    <FormProvider {...form}>
      <div ref={frame}>
        <Controls form={shape} />
      </div>
    </FormProvider>
  );
}

/** The fields that a task asks for. They are filled in afresh only if the item's own values of them change. */
export function TaskForm({ item, ...task }: TaskProps & { item: Item }) {
  const present = Object.fromEntries(Object.entries(item.fields).filter(([name]) => task.names.includes(name)));
  return (
    <Loaded query={useFieldsSchema(item)}>
      {(schema) => (
        <Fields key={JSON.stringify([task.names, present])} {...task} schema={schema} present={present as JsonObject} />
      )}
    </Loaded>
  );
}
