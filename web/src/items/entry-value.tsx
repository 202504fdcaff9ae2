import { RowChanges, type Difference } from '../lists/changes.tsx';
import { FieldValue } from './fields.tsx';

/** What an administration event stored. */
export function EntryValue({ event, value }: { event: string; value: object }) {
  if (event !== 'list') return <FieldValue value={value} />;
  // A large change takes several entries, of which only the first has the counts and the settings.
  const { counts, changes, ...settings } = value as Pick<Difference, 'changes'> & Partial<Difference>;
  return (
    <div className="stack">
      <FieldValue value={settings} />
      <RowChanges {...{ counts, changes }} />
    </div>
  );
}
