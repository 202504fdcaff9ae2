import { useEffect, useRef } from 'react';
import { Button } from '../../../ui/button.tsx';
import { Card } from '../../../ui/page.tsx';
import { useDesigner } from '../context.ts';
import { ScriptKey, TextKey } from './inputs.tsx';
import { RowEditor } from './row-editor.tsx';
import { StateEditor } from './state-editor.tsx';

function TableEditor() {
  const { outline, reveal } = useDesigner();
  const { table, fields } = outline;
  return (
    <Card title="Table">
      <TextKey path={['description']} value={table.description} label="Description" long />
      <ScriptKey
        path={['script']}
        value={table.script}
        label="Common script"
        hint="What is declared here, every row may use."
      />
      <div className="stack tight">
        <h3>Fields</h3>
        <p className="muted">{Object.keys(fields).join(', ') || 'None are declared, so an item may have any.'}</p>
      </div>
      <div className="row">
        <Button onClick={() => reveal({ path: '/fields', message: '' })}>Edit fields and rules in JSON</Button>
      </div>
    </Card>
  );
}

/** The editor of whatever is selected, or else that of the table. */
export function Inspector() {
  const { outline, selection, revealed } = useDesigner();
  const ref = useRef<HTMLDivElement>(null);
  const row = outline.rows[selection.row ?? -1];
  const state = outline.states.find((one) => one === selection.state);
  const key = row?.index ?? state;

  // On a phone the editor is below the view, so it is scrolled into sight.
  useEffect(() => {
    const top = ref.current?.getBoundingClientRect().top ?? 0;
    if (key !== undefined && top > innerHeight * 0.7) ref.current?.closest('.workbench-side')?.scrollIntoView();
  }, [key]);

  useEffect(() => {
    if (!revealed) return;
    const fields = Array.from(ref.current?.querySelectorAll<HTMLElement>('[data-pointer]') ?? []);
    const field = fields.find(({ dataset }) => `${revealed.path}/`.startsWith(`${dataset.pointer}/`)) ?? fields[0];
    field?.querySelector<HTMLElement>('input, select, textarea, [contenteditable]')?.focus();
  }, [revealed, key]);

  return (
    <div ref={ref}>
      {row ? (
        <RowEditor key={key} row={row} />
      ) : state === undefined ? (
        <TableEditor />
      ) : (
        <StateEditor key={key} state={state} />
      )}
    </div>
  );
}
