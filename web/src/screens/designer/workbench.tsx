import { PanelRightClose, Pencil, Play } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Button, IconButton } from '../../ui/button.tsx';
import { Note } from '../../ui/feedback.tsx';
import { JsonView } from './code/json-view.tsx';
import { useDesigner } from './context.ts';
import { DiagramView } from './diagram/diagram-view.tsx';
import { Inspector } from './editors/inspector.tsx';
import { RowsView } from './editors/rows-view.tsx';
import { ProblemList } from './problem-list.tsx';
import { Simulator } from './simulator/simulator.tsx';
import type { Simulation } from './simulator/use-simulation.ts';

export type Side = 'editor' | 'simulator' | 'none';

interface WorkbenchProps {
  view: 'diagram' | 'rows' | 'json';
  side: Side;
  setSide(this: void, side: Side): void;
  simulation: Simulation;
  check: ComponentProps<typeof ProblemList>;
}

/** A view of the draft with its problems, and beside it an editor or the simulator. */
export function Workbench({ view, side, setSide, simulation, check }: WorkbenchProps) {
  const { faults, reveal, edit, draft } = useDesigner();
  // An edit to the last readable text would throw away what has been typed since.
  const isFrozen = faults !== undefined;
  return (
    <>
      {isFrozen && view !== 'json' && (
        <Note tone="warn">
          <div className="row">
            <span className="grow">
              The JSON is unfinished, so this is the table as it last could be read. What you typed is kept.
            </span>
            <Button onClick={() => reveal({ path: '', message: '' })}>Finish the JSON</Button>
            <Button onClick={() => edit(() => draft.readable)}>Go back to this</Button>
          </div>
        </Note>
      )}
      <div className="workbench" data-side={side}>
        <div className="workbench-main">
          {view === 'json' ? (
            <JsonView />
          ) : (
            <div inert={isFrozen}>{view === 'rows' ? <RowsView /> : <DiagramView />}</div>
          )}
          <ProblemList {...check} />
        </div>
        <div className="workbench-side">
          <div className="switch" role="group" aria-label="Beside the table">
            <Button variant="quiet" icon={Pencil} aria-pressed={side === 'editor'} onClick={() => setSide('editor')}>
              <span>Edit</span>
            </Button>
            <Button
              variant="quiet"
              icon={Play}
              aria-pressed={side === 'simulator'}
              onClick={() => setSide('simulator')}
            >
              <span>Simulate</span>
            </Button>
            {side !== 'none' && (
              <IconButton icon={PanelRightClose} label="Hide the panel" onClick={() => setSide('none')} />
            )}
          </div>
          <div className="workbench-panel" inert={isFrozen}>
            {side === 'simulator' && <Simulator simulation={simulation} />}
            {side === 'editor' && <Inspector />}
          </div>
        </div>
      </div>
    </>
  );
}
