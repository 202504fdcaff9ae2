import { Columns3 } from 'lucide-react';
import { useState } from 'react';
import { useMe } from '../../api/session.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { fieldOfId, idOfField, labelOf, STANDARD } from './columns.tsx';

const DEFAULT_COLUMNS = ['state', 'createdAt'];

/** The chosen columns, which are kept in local storage for each user. */
export function useChosenColumns() {
  const key = `columns ${useMe().email}`;
  const [ids, setIds] = useState(() => localStorage.getItem(key)?.split('\n') ?? DEFAULT_COLUMNS);
  function choose(chosen: string[]): void {
    setIds(chosen);
    localStorage.setItem(key, chosen.join('\n'));
  }
  return [ids, choose] as const;
}

interface ChooserProps {
  chosen: string[];
  fields: string[];
  onChange(this: void, ids: string[]): void;
}

function Choices({ chosen, fields, onChange }: ChooserProps) {
  // The list is fixed on opening, so that a field that the results lack does not vanish when it is unticked.
  const [paths] = useState(() => Array.from(new Set([...fields, ...chosen.flatMap(fieldOfId)])));
  const box = (id: string, label: string) => (
    <label key={id} className="check">
      <input
        type="checkbox"
        checked={chosen.includes(id)}
        onChange={({ target }) => onChange(target.checked ? [...chosen, id] : chosen.filter((one) => one !== id))}
      />
      {label}
    </label>
  );
  return (
    <div className="columns">
      <fieldset className="stack tight">
        <legend>Of every item</legend>
        {Object.entries(STANDARD).map(([id, { header }]) => box(id, header))}
      </fieldset>
      <fieldset className="stack tight">
        <legend>Fields</legend>
        {paths.map((path) => box(idOfField(path), labelOf(path)))}
        {paths.length === 0 && <span className="muted">These results have none.</span>}
      </fieldset>
    </div>
  );
}

export function ColumnChooser(props: ChooserProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Columns3} label="Choose columns" onClick={() => setOpen(true)} />
      {isOpen && (
        <Dialog title="Columns" onClose={() => setOpen(false)}>
          <Choices {...props} />
          <div className="row end">
            <Button onClick={() => props.onChange(DEFAULT_COLUMNS)}>Reset</Button>
            <Button variant="primary" onClick={() => setOpen(false)}>
              Done
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
