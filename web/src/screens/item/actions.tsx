import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { call } from '../../api/call.ts';
import { useFieldsSchema, type Item } from '../../items/item.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { EditDialog, TransitionDialog, type Transition } from './change-dialog.tsx';
import { WriteDialog, type ItemDialogProps } from './write-dialog.tsx';

function DeleteDialog(props: ItemDialogProps) {
  return (
    <WriteDialog
      {...props}
      form={useForm()}
      title="Delete this item?"
      submit="Delete"
      done="It was deleted."
      write={(_values, seen) => call('DELETE /items/:id', seen)}
    >
      <p>It cannot be brought back. Its history stays.</p>
    </WriteDialog>
  );
}

/** The buttons for what this user may do to the item. */
export function Actions({ item }: { item: Item }) {
  const [open, setOpen] = useState<'edit' | 'delete' | Transition>();
  const { data: schema = {}, isPending } = useFieldsSchema(item);
  const { may } = item;
  const dialog = { item, onClose: () => setOpen(undefined) };
  return (
    <>
      {may.transitions.map((transition) => (
        <Button key={transition.name} onClick={() => setOpen(transition)}>
          {transition.name}
        </Button>
      ))}
      {may.edit && may.editFields?.length !== 0 && (
        <Button icon={Pencil} onClick={() => setOpen('edit')}>
          Edit
        </Button>
      )}
      {may.delete && <IconButton icon={Trash2} label="Delete" onClick={() => setOpen('delete')} />}
      {open === 'delete' && <DeleteDialog {...dialog} />}
      {open === 'edit' && !isPending && <EditDialog {...dialog} schema={schema} />}
      {typeof open === 'object' && !isPending && <TransitionDialog {...dialog} schema={schema} transition={open} />}
    </>
  );
}
