import './filters.css';
import { Field } from './form.tsx';
import { useUrlState } from './url-state.ts';

interface FilterSelectProps {
  name: string;
  label: string;
  /** The first option is the default, and is left out of the URL. */
  options: (readonly [value: string, words: string])[];
}

/** A filter that is stored in the URL. A value from a link is shown even if it is not among the options. */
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
