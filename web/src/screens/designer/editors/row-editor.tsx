import { Copy, Trash2, X } from 'lucide-react';
import { eventNamed, keysFor, type RowEvent, type RowKey } from '../../../../../src/model/row.ts';
import { Button, IconButton } from '../../../ui/button.tsx';
import { Note } from '../../../ui/feedback.tsx';
import { Field } from '../../../ui/form.tsx';
import { Card } from '../../../ui/page.tsx';
import { toast } from '../../../ui/toast.tsx';
import { useDesigner } from '../context.ts';
import { setAt } from '../draft/json-edits.ts';
import { textOf, type DraftRow } from '../draft/outline.ts';
import { problemsAt, rowAt, sentence, toneOf } from '../draft/problems.ts';
import { addRow, changeEvent } from '../draft/table-edits.ts';
import { ListKey, ScriptKey, StateKey, StatesKey, SwitchKey, TextKey } from './inputs.tsx';

const EVENT_LABELS: Record<RowEvent, string> = {
  onCreate: 'An item is created',
  onChange: 'An edit, or a button',
  onReceive: 'An answer, or other mail',
  onTimer: 'A timer',
  onChild: 'A child changes state',
  onParent: 'The parent changes state',
  onResult: 'A call is answered',
  onEnter: 'The state is entered',
  onExit: 'The state is left',
  onDelete: 'The item is deleted',
};

function EventField({ row }: { row: DraftRow }) {
  const { edit, problems } = useDesigner();
  const pointer = `/rows/${row.index}/event`;
  const event = eventNamed(textOf(row.source.event) ?? '');
  return (
    <div data-pointer={pointer}>
      <Field label="Event" error={problemsAt(problems, pointer)[0]?.message}>
        {(control) => (
          <select
            {...control}
            value={event ?? ''}
            onChange={({ target }) => edit((text) => changeEvent(text, row, target.value as RowEvent))}
          >
            {!event && <option value="">Choose one</option>}
            {Object.entries(EVENT_LABELS).map(([value, words]) => (
              <option key={value} value={value}>
                {words} ({value})
              </option>
            ))}
          </select>
        )}
      </Field>
    </div>
  );
}

/** Has inputs for the keys that apply to the row's event. Any other key is shown as JSON, and can be removed. */
export function RowEditor({ row }: { row: DraftRow }) {
  const { outline, problems, edit, select } = useDesigner();
  const { index, source, event } = row;
  const keys: string[] = keysFor(event).filter((key) => key !== 'compensate' || outline.table.mode === 'privileged');
  const has = (key: RowKey) => keys.includes(key);
  const at = (key: RowKey) => ({ path: ['rows', index, key], value: source[key] });
  const unplaced = problemsAt(problems, `/rows/${index}`).filter(({ path }) => !keys.includes(rowAt(path)?.key ?? ''));

  function copy(): void {
    edit((text) => addRow(text, outline, source, index + 1));
    select({ row: index + 1 });
  }
  function remove(): void {
    edit((text) => setAt(text, ['rows', index], undefined));
    select({});
    toast(`${row.label} is deleted. Undo brings it back.`, 'neutral');
  }

  return (
    <Card
      title={`Row ${index + 1}`}
      actions={
        <>
          <IconButton icon={Copy} label="Duplicate the row" onClick={copy} />
          <IconButton icon={Trash2} label="Delete the row" onClick={remove} />
          <IconButton icon={X} label="Close the row" onClick={() => select({})} />
        </>
      }
    >
      {unplaced.map((problem, number) => (
        <Note key={number} tone={toneOf([problem])}>
          {sentence(problem.message)}
        </Note>
      ))}
      {Object.keys(source)
        .filter((key) => !keys.includes(key))
        .map((key) => (
          <div key={key} className="row">
            <code className="grow truncate">
              {key}: {JSON.stringify(source[key])}
            </code>
            <Button
              aria-label={`Remove ${key}`}
              onClick={() => edit((text) => setAt(text, ['rows', index, key], undefined))}
            >
              Remove
            </Button>
          </div>
        ))}
      <TextKey {...at('name')} label="Name" />
      <EventField row={row} />
      {has('state') && <StatesKey {...at('state')} label="In state" />}
      {has('manual') && <SwitchKey {...at('manual')} label="Fires" on="When its button is pressed" off="On any edit" />}
      {has('outcome') && (
        <TextKey
          {...at('outcome')}
          label="Outcome"
          hint="The choice that decides the request, such as approve. Empty: any mail."
        />
      )}
      {has('after') && (
        <div className="pair">
          <TextKey {...at('after')} label="After" hint="4h, 2d, 3bd…" />
          <TextKey {...at('every')} label="Every" />
        </div>
      )}
      {has('at') && <ScriptKey {...at('at')} label="Or at" hint="An expression that gives a date." />}
      {has('by') && (
        <ListKey {...at('by')} label="Only by" hint="Addresses, role:NAME or creator, with commas between." />
      )}
      {has('edits') && (source.by ?? source.edits) !== undefined && (
        <ListKey {...at('edits')} label="Fields they may set" />
      )}
      <ScriptKey {...at('condition')} label="Condition" />
      <ScriptKey {...at('action')} label="Action" />
      {has('compensate') && <ScriptKey {...at('compensate')} label="To undo the action" />}
      {has('newState') && (
        <StateKey {...at('newState')} label="Go to" none={event === 'onCreate' ? 'Choose a state' : 'Stay'} />
      )}
      <TextKey {...at('description')} label="Comment" long />
    </Card>
  );
}
