import { Download, RotateCcw, StepBack, Users } from 'lucide-react';
import { useState } from 'react';
import { useForm } from 'react-hook-form';
import type { JsonObject } from '../../../../../src/model/json.ts';
import { call } from '../../../api/call.ts';
import { useRead } from '../../../api/hooks.ts';
import { saveFile } from '../../../ui/save-file.ts';
import { FieldValue } from '../../../items/fields.tsx';
import { schemaOf } from '../../../items/schema.ts';
import { StateBadge } from '../../../items/state-badge.tsx';
import { IconButton } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { ErrorNote, Note, Spinner } from '../../../ui/feedback.tsx';
import { Form } from '../../../ui/form.tsx';
import { Card } from '../../../ui/page.tsx';
import { useDesigner } from '../context.ts';
import { printJson, readJson } from '../draft/json-text.ts';
import { objectOf } from '../draft/outline.ts';
import { shortName, type ScenarioSetting } from './defaults.ts';
import { Clock } from './clock.tsx';
import { JsonField } from './json-field.tsx';
import { StepForm } from './step-form.tsx';
import { StepList } from './step-list.tsx';
import { scenarioFile, whyNotPlayed, type Simulation, type SimulationResult } from './use-simulation.ts';
import './simulator.css';

function SettingDialog({ simulation, onClose }: { simulation: Simulation; onClose(this: void): void }) {
  const { table } = useDesigner().outline;
  const schema = useRead('GET /authoring/test/schema').data as JsonObject | undefined;
  const form = useForm({ defaultValues: { text: printJson(simulation.setting) } });
  async function save({ text }: { text: string }): Promise<void> {
    const { scenarios, ...setting }: ScenarioSetting & { scenarios?: unknown } = readJson(text).value ?? {};
    const { errors } = await call('POST /authoring/simulate', {
      body: { table, tests: scenarioFile(setting, [{ wait: '1s' }]) },
    });
    const fault = errors.find(({ path }) => path.startsWith('/tests'));
    if (fault) throw new Error(`${fault.path.replace('/tests/', '')}: ${fault.message}`);
    simulation.change({ setting });
    onClose();
  }
  return (
    <Dialog wide title="People and folder" onClose={onClose}>
      <Form form={form} submit="Use these" onSubmit={save} onCancel={onClose}>
        <JsonField
          name="text"
          label="The head of a scenario file"
          schema={schema}
          hint="People, folder, start, standIns, lists, files, items and parent. The site’s own lists are used too, unless they are long. You may paste a whole scenario file. Nobody here gets real mail."
        />
      </Form>
    </Dialog>
  );
}

function ItemNow({ item }: { item: NonNullable<SimulationResult['item']> }) {
  const { fields } = useDesigner().outline.table;
  return (
    <div className="stack tight">
      <p className="row" role="status">
        {item.state === null ? 'The item is gone.' : <StateBadge item={item} />}
        {item.pending.length > 0 && <span className="muted">waits for {item.pending.map(shortName).join(', ')}</span>}
      </p>
      {Object.keys(item.fields).length > 0 && (
        <details className="small">
          <summary className="muted">Its fields</summary>
          <FieldValue value={item.fields} schema={schemaOf(objectOf(fields))} />
        </details>
      )}
    </div>
  );
}

export function Simulator({ simulation }: { simulation: Simulation }) {
  const { name, outline } = useDesigner();
  const { query, setting, steps, change, play } = simulation;
  const { data: result, error } = query;
  const [isEditing, setEditing] = useState(false);
  const why = result && whyNotPlayed(result);
  const { item = null, steps: played = [], asked = [] } = result ?? {};

  function save(): void {
    const tested = played.map(({ expect }, number) => ({ ...asked[number], expect }));
    saveFile(`${printJson(scenarioFile(result?.setting ?? setting, tested))}\n`, `${name}.test.json`);
  }

  return (
    <Card
      title="Simulator"
      actions={
        <>
          <IconButton icon={Users} label="People and folder" onClick={() => setEditing(true)} />
          <IconButton
            icon={StepBack}
            label="Take back the last step"
            disabled={!steps.length}
            onClick={() => change({ steps: steps.slice(0, -1) })}
          />
          <IconButton
            icon={RotateCcw}
            label="Start again"
            disabled={!steps.length}
            onClick={() => change({ steps: [] })}
          />
          <IconButton icon={Download} label="Download as a scenario file" disabled={!played.length} onClick={save} />
        </>
      }
    >
      <ErrorNote error={error} />
      {!result && !error && <Spinner />}
      {why && (
        <Note tone="warn">
          {result.halted && `Step ${played.length + 1} cannot be played any more. `}
          {why}
        </Note>
      )}
      {steps.length === 0 && <p className="muted">Try the draft on a make-believe item. Nothing is stored or sent.</p>}
      {item && <ItemNow item={item} />}
      {item && <Clock now={played.at(-1)!.now} {...{ item, play }} />}
      {result?.errors.length === 0 && item?.state !== null && (
        // The form keeps its values while the available actions stay the same, so that a refused step can be corrected.
        <StepForm
          key={JSON.stringify([item?.state, item?.pending, item?.transitions, item?.fields, outline.table.fields])}
          {...{ simulation, item }}
        />
      )}
      {played.length > 0 && <StepList steps={asked} result={played} />}
      {isEditing && <SettingDialog simulation={simulation} onClose={() => setEditing(false)} />}
    </Card>
  );
}
