import './filters.css';
import { Field } from './form.tsx';
import { useUrlState } from './url-state.ts';

interface FilterSelectProps {
  name: string;
  label: string;
  /** The first is the one that the address need not name. */
  options: (readonly [value: string, words: string])[];
}

/** A choice that is kept in the page's address. One that a link has made is shown, though it is not on offer. */
export function FilterSelect({ name, label, options }: FilterSelectProps) {
  const [chosen, choose] = useUrlState(name, options[0]?.[0] ?? '');
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  return (
    <Field label={label}>
      {(control) => (
        <select {...control} value={chosen} onChange={({ target }) => choose(target.value)}>
          {all.map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
