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
import { shortName, type Setting } from './cast.ts';
import { Clock } from './clock.tsx';
import { JsonField } from './json-field.tsx';
import './simulator.css';
import { StepForm } from './step-form.tsx';
import { Story } from './story.tsx';
import { scenarioFile, whyNotPlayed, type Simulation, type Told } from './use-simulation.ts';

function SettingDialog({ simulation, onClose }: { simulation: Simulation; onClose(this: void): void }) {
  const { table } = useDesigner().outline;
  const schema = useRead('GET /authoring/test/schema').data as JsonObject | undefined;
  const form = useForm({ defaultValues: { text: printJson(simulation.setting) } });
  async function save({ text }: { text: string }): Promise<void> {
    const { scenarios, ...setting }: Setting & { scenarios?: unknown } = readJson(text).value ?? {};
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
          hint="People, folder, start and standIns. You may paste a whole scenario file. Nobody here gets real mail."
        />
      </Form>
    </Dialog>
  );
}

function ItemNow({ item }: { item: NonNullable<Told['item']> }) {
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
  const { data: told, error } = query;
  const [isSetting, setSetting] = useState(false);
  const why = told && whyNotPlayed(told);
  const { item = null, steps: played = [], asked = [] } = told ?? {};

  function save(): void {
    const tested = played.map(({ expect }, number) => ({ ...asked[number], expect }));
    saveFile(`${printJson(scenarioFile(setting, tested))}\n`, `${name}.test.json`);
  }

  return (
    <Card
      title="Simulator"
      actions={
        <>
          <IconButton icon={Users} label="People and folder" onClick={() => setSetting(true)} />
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
      {!told && !error && <Spinner />}
      {why && (
        <Note tone="warn">
          {told.halted && `Step ${played.length + 1} cannot be played any more. `}
          {why}
        </Note>
      )}
      {steps.length === 0 && <p className="muted">Try the draft on a make-believe item. Nothing is stored or sent.</p>}
      {item && <ItemNow item={item} />}
      {item && <Clock now={played.at(-1)!.now} {...{ item, play }} />}
      {told?.errors.length === 0 && item?.state !== null && (
        // What was typed stays for as long as the same things can be done, so that a refused step can be mended.
        <StepForm
          key={JSON.stringify([item?.state, item?.pending, item?.transitions, item?.fields, outline.table.fields])}
          {...{ simulation, item }}
        />
      )}
      {played.length > 0 && <Story steps={asked} told={played} />}
      {isSetting && <SettingDialog simulation={simulation} onClose={() => setSetting(false)} />}
    </Card>
  );
}
