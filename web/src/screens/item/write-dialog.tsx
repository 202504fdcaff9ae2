import type { ComponentProps } from 'react';
import type { FieldValues } from 'react-hook-form';
import type { Item } from '../../items/item.ts';
import { ChangedNote, explainConflict, useSeen } from '../../items/seen.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form } from '../../ui/form.tsx';
import { toast } from '../../ui/toast.tsx';

export interface ItemDialogProps {
  item: Item;
  onClose(this: void): void;
}

type Props<Values extends FieldValues> = ItemDialogProps &
  Pick<ComponentProps<typeof Form<Values>>, 'form' | 'submit' | 'fieldAt' | 'children'> & {
    title: string;
    /** What is said when it has worked. */
    done: string;
    write(this: void, values: Values, seen: { params: { id: string }; ifVersion: number }): Promise<unknown>;
  };

/** A form whose write names the version that the person saw. */
export function WriteDialog<Values extends FieldValues>(props: Props<Values>) {
  const { item, title, done, write, onClose, children, ...rest } = props;
  const seen = useSeen(item);
  async function submit(values: Values): Promise<void> {
    await write(values, { params: { id: item.id }, ifVersion: seen.item.version }).catch(explainConflict);
    toast(done);
    onClose();
  }
  function accept(): void {
    rest.form.clearErrors('root');
    seen.accept();
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...rest} onSubmit={submit} onCancel={onClose}>
        {children}
        <ChangedNote seen={{ ...seen, accept }} />
      </Form>
    </Dialog>
  );
}
