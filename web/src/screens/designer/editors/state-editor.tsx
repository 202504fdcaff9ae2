import { Plus, Trash2, X } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import { Button, IconButton } from '../../../ui/button.tsx';
import { Confirm } from '../../../ui/dialog.tsx';
import { Form, Input } from '../../../ui/form.tsx';
import { counted } from '../../../ui/format.tsx';
import { Card } from '../../../ui/page.tsx';
import { toast } from '../../../ui/toast.tsx';
import { useDesigner } from '../context.ts';
import { labelOfRow } from '../diagram/layout.ts';
import { scriptOf, type Outline } from '../draft/outline.ts';
import { addRow, deleteState, renameState, rowsNeeding, setFinal, stateNameError } from '../draft/table-edits.ts';

/** The scripts that contain a state's name in quotes. Only the author can tell whether they mean the state. */
function scriptsNaming({ table, rows }: Outline, state: string): string[] {
  const names = (script?: string) => ['"', "'", '`'].some((quote) => script?.includes(quote + state + quote));
  const inRows = rows.filter(({ condition, action, at }) => [condition, action, at].some(names));
  return [...(names(scriptOf(table.script)) ? ['the common script'] : []), ...inRows.map(({ label }) => label)];
}

export function StateEditor({ state }: { state: string }) {
  const { outline, draft, history, edit, select } = useDesigner();
  const form = useForm({ defaultValues: { name: state } });
  const [isDeleting, setDeleting] = useState(false);
  const rows = outline.rows.filter(({ states }) => states.includes(state));
  const deletedRows = rowsNeeding(outline, state);
  const scripts = scriptsNaming(outline, state).join(', ');

  async function rename({ name: typed }: { name: string }): Promise<void> {
    const name = typed.trim();
    if (name === state) return;
    const spare = draft.spare.map((one) => (one === state ? name : one));
    history.change({ text: renameState(draft.text, outline, state, name), spare });
    select({ state: name });
    if (scripts) toast(`“${state}” is still named in ${scripts}. Change it there too.`, 'warn');
  }
  async function remove(): Promise<void> {
    history.change({
      text: deleteState(draft.text, outline, state),
      spare: draft.spare.filter((one) => one !== state),
    });
    select({});
  }
  function addHere(): void {
    edit((text) => addRow(text, outline, { event: 'onEnter', state }));
    select({ row: outline.rows.length });
  }

  return (
    <Card
      title="State"
      actions={
        <>
          <IconButton
            icon={Trash2}
            label="Delete the state"
            onClick={() => (deletedRows.length ? setDeleting(true) : void remove())}
          />
          <IconButton icon={X} label="Close the state" onClick={() => select({})} />
        </>
      }
    >
      <Form form={form} submit="Rename" onSubmit={rename}>
        <Input
          name="name"
          label="Name"
          autoComplete="off"
          hint={scripts && `Scripts are not changed by renaming. It is named in ${scripts}.`}
          rules={{ validate: (name: string) => name.trim() === state || stateNameError(name.trim(), outline) }}
        />
      </Form>
      <label className="check">
        <input
          type="checkbox"
          checked={outline.final.includes(state)}
          onChange={({ target }) => edit((text) => setFinal(text, outline, state, target.checked))}
        />
        Final: the work is over here
      </label>
      <div className="stack tight">
        <h3>Rows for this state</h3>
        {rows.length === 0 && <p className="muted">None. Nothing can happen to an item here.</p>}
        {rows.map(labelOfRow).map(({ index, name, trigger }) => (
          <button key={index} type="button" className="line-button truncate" onClick={() => select({ row: index })}>
            <b>{name}</b> <span className="muted">{trigger}</span>
          </button>
        ))}
      </div>
      <div className="row">
        <Button icon={Plus} onClick={addHere}>
          Add a row here
        </Button>
      </div>
      {isDeleting && (
        <Confirm title={`Delete ${state}?`} action="Delete" onConfirm={remove} onClose={() => setDeleting(false)}>
          {counted(deletedRows.length, 'row')} will go with it: {deletedRows.map(({ label }) => label).join(', ')}.
        </Confirm>
      )}
    </Card>
  );
}
