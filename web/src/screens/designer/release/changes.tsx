import { useRead } from '../../../api/hooks.ts';
import { ConfirmButton } from '../../../ui/confirm-button.tsx';
import { call } from '../../../api/call.ts';
import { Loaded } from '../../../ui/feedback.tsx';
import { Field } from '../../../ui/form.tsx';
import { formatMoment } from '../../../ui/format.tsx';
import { Card } from '../../../ui/page.tsx';
import { useUrlState } from '../../../ui/url-state.ts';
import { useDesigner } from '../context.ts';
import { draftOfPublished } from '../draft/use-draft.ts';
import { Diff, NO_TABLE, useDiff } from './diff.tsx';

const DRAFT = 'draft';
const NOTHING = '0';

/** Each published version, as the options of a select. */
export function VersionOptions() {
  const { name, latest } = useDesigner();
  const { data } = useRead('GET /workflows/:name/versions', { params: { name } }, { enabled: latest !== null });
  return (data?.versions ?? (latest ? [latest] : [])).map(({ version, publishedBy, publishedAt }) => (
    <option key={version} value={version}>
      Version {version} · {publishedBy} · {formatMoment(publishedAt)}
    </option>
  ));
}

export function Changes() {
  const { name, latest, outline, history } = useDesigner();
  const [from, setFrom] = useUrlState('from', String(latest?.version ?? NOTHING));
  const [to, setTo] = useUrlState('to', DRAFT);
  const operand = (choice: string) =>
    choice === DRAFT ? outline.table : choice === NOTHING ? NO_TABLE : `${name}@${choice}`;
  const query = useDiff(operand(from), operand(to));

  async function restore(): Promise<void> {
    const { text } = draftOfPublished(
      await call('GET /workflows/:name', { params: { name }, query: { version: from } }),
    );
    history.change({ ...draftOfPublished(latest), text });
    setFrom(String(latest?.version));
    setTo(DRAFT);
  }

  const choice = (label: string, value: string, set: (value: string) => void) => (
    <Field label={label}>
      {(control) => (
        <select {...control} value={value} onChange={({ target }) => set(target.value)}>
          <option value={DRAFT}>Your draft</option>
          <VersionOptions />
          <option value={NOTHING}>An empty table</option>
        </select>
      )}
    </Field>
  );

  return (
    <div className="release">
      <Card>
        <div className="columns">
          {choice('From', from, setFrom)}
          {choice('To', to, setTo)}
        </div>
        <Loaded query={query}>{(diff) => <Diff diff={diff} />}</Loaded>
        {Number(from) > 0 && Number(from) !== latest?.version && (
          <div className="row end">
            <ConfirmButton
              action={`Go back to version ${from}`}
              title={`Make version ${from} your draft?`}
              onConfirm={restore}
            >
              It takes the place of your draft. Nothing changes for anyone else until you publish.
            </ConfirmButton>
          </div>
        )}
      </Card>
    </div>
  );
}
