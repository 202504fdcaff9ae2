import { ReactFlowProvider } from '@xyflow/react';
import { MoveRight, Network, Plus } from 'lucide-react';
import { useDeferredValue, useMemo, useState } from 'react';
import { useForm } from 'react-hook-form';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { Empty } from '../../../ui/feedback.tsx';
import { Form, Input, Select } from '../../../ui/form.tsx';
import { useDesigner } from '../context.ts';
import { ANY_STATE } from '../draft/outline.ts';
import { addRow, transitionRow, stateNameError } from '../draft/table-edits.ts';
import { Canvas } from './canvas.tsx';
import './diagram.css';
import { chartOf, MAX_ARROWS, type Box } from './layout.ts';

/** Where a transition begins: a state, "*", or the start. */
type Origin = string;
const START = '';

const originOf = ({ kind, name }: Box): Origin => (kind === 'start' ? START : kind === 'any' ? ANY_STATE : name);

interface Adding {
  onAdd(this: void, to: string, from?: Origin): void;
  onClose(this: void): void;
}

function StateDialog({ from, onAdd, onClose }: Adding & { from?: Origin }) {
  const { outline } = useDesigner();
  const form = useForm({ defaultValues: { name: '' } });
  return (
    <Dialog title="Add a state" onClose={onClose}>
      <Form form={form} submit="Add" onCancel={onClose} onSubmit={async ({ name }) => onAdd(name.trim(), from)}>
        <Input
          name="name"
          label="Name"
          autoComplete="off"
          rules={{ validate: (name: string) => stateNameError(name.trim(), outline) }}
        />
      </Form>
    </Dialog>
  );
}

function TransitionDialog({ onAdd, onClose }: Adding) {
  const { outline, selection } = useDesigner();
  const form = useForm({ defaultValues: { from: selection.state ?? outline.states[0] ?? START, to: '' } });
  const options = outline.states.map((state) => (
    <option key={state} value={state}>
      {state}
    </option>
  ));
  return (
    <Dialog title="Add a transition" onClose={onClose}>
      <Form form={form} submit="Add" onCancel={onClose} onSubmit={async ({ from, to }) => onAdd(to, from)}>
        <div className="columns">
          <Select name="from" label="From">
            <option value={START}>New item</option>
            {options}
            <option value={ANY_STATE}>Any state</option>
          </Select>
          <Select name="to" label="To" required>
            <option value="">Choose a state</option>
            {options}
          </Select>
        </div>
      </Form>
    </Dialog>
  );
}

export function DiagramView() {
  const { outline, draft, history, edit, select } = useDesigner();
  const chart = useDeferredValue(useMemo(() => chartOf(outline), [outline]));
  const [adding, setAdding] = useState<{ what: 'state' | 'transition'; from?: Origin }>();
  const onClose = () => setAdding(undefined);

  function onAdd(to: string, from?: Origin): void {
    onClose();
    if (from === undefined) history.change({ spare: [...draft.spare, to] });
    else edit((text) => addRow(text, outline, transitionRow(from === START ? null : from, to)));
    select(from === undefined ? { state: to } : { row: outline.rows.length });
  }

  function onDrag(from: Box, to: Box | undefined): void {
    if (!to) setAdding({ what: 'state', from: originOf(from) });
    else if (to.kind === 'state' || to.kind === 'final') onAdd(to.name, originOf(from));
  }

  return (
    <div className="card stage">
      <div className="card-head">
        <Button icon={Plus} onClick={() => setAdding({ what: 'state' })}>
          Add state
        </Button>
        <Button icon={MoveRight} onClick={() => setAdding({ what: 'transition' })}>
          Add transition
        </Button>
        <span className="muted small stage-hint">or drag from one state to another</span>
      </div>
      {Math.max(chart.arrows.length, chart.boxes.length) > MAX_ARROWS ? (
        <Empty icon={Network} title="This table is too large to draw">
          The diagram holds up to {MAX_ARROWS} states and as many transitions. Use the rows or the JSON.
        </Empty>
      ) : (
        <ReactFlowProvider>
          <Canvas {...{ chart, onDrag }} />
        </ReactFlowProvider>
      )}
      {adding?.what === 'state' && <StateDialog from={adding.from} {...{ onAdd, onClose }} />}
      {adding?.what === 'transition' && <TransitionDialog {...{ onAdd, onClose }} />}
    </div>
  );
}
