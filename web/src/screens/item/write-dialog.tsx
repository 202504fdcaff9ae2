import { use, type ComponentProps } from 'react';
import type { FieldValues } from 'react-hook-form';
import type { Item } from '../../items/item.ts';
import { ChangedNote, explainConflict, SeenContext } from '../../items/seen.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form } from '../../ui/form.tsx';
import { toast } from '../../ui/toast.tsx';
import { useUnsaved } from '../../ui/unsaved.ts';

export interface ItemDialogProps {
  item: Item;
  onClose(this: void): void;
}

type Props<Values extends FieldValues> = ItemDialogProps &
  Pick<ComponentProps<typeof Form<Values>>, 'form' | 'submit' | 'fieldAt' | 'children'> & {
    title: string;
    /** The message that is shown on success. */
    done: string;
    write(this: void, values: Values, seen: { params: { id: string }; ifVersion: number }): Promise<Item | null>;
  };

/** A form that changes an item, on condition that it is still the version that the user saw. */
export function WriteDialog<Values extends FieldValues>(props: Props<Values>) {
  const { item, title, done, write, onClose, children, ...rest } = props;
  const seen = use(SeenContext)!;
  useUnsaved(rest.form.formState.isDirty);
  async function submit(values: Values): Promise<void> {
    const written = await write(values, { params: { id: item.id }, ifVersion: seen.item.version }).catch(
      explainConflict,
    );
    if (written) seen.accept(written);
    toast(done);
    onClose();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...rest} onSubmit={submit} onCancel={onClose}>
        {children}
        <ChangedNote seen={seen} onAccept={() => rest.form.clearErrors('root')} />
      </Form>
    </Dialog>
  );
}
