import { useEffect, useRef, useState, type ComponentProps } from 'react';
import { useSearchParams } from 'wouter';
import { useRead } from '../api/hooks.ts';
import { Field } from './form.tsx';
import { useUrlState } from './url-state.ts';
import './filters.css';

const PAUSE_MS = 250;

/** A text filter that is stored in the URL once the user pauses typing. */
export function FilterInput({ name, label, ...rest }: { name: string; label: string } & ComponentProps<'input'>) {
  const [value, setValue] = useUrlState(name, '');
  const [typed, setTyped] = useState<string>();
  const timer = useRef<number>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  function type(text: string): void {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      setValue(text);
      setTyped(undefined);
    }, PAUSE_MS);
  }
  return (
    <Field label={label}>
      {(control) => (
        <input
          type="search"
          autoComplete="off"
          {...control}
          {...rest}
          value={typed ?? value}
          onChange={({ target }) => type(target.value)}
        />
      )}
    </Field>
  );
}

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

/** Sets `folder` in the URL. `seen` adds the folders of items that were shared with the user individually. */
export function FolderFilter({ seen = [] }: { seen?: string[] }) {
  const listed = useRead('GET /states').data?.folders.map(({ name }) => name) ?? [];
  const names = Array.from(new Set([...listed, ...seen])).sort();
  return (
    <FilterSelect
      name="folder"
      label="Folder"
      options={[['', 'All folders'], ...names.map((name) => [name, name] as const)]}
    />
  );
}

/** The start of a day in the user's own time zone, or undefined if it is not a date. */
function startOf(day: string | null, daysLater = 0): string | undefined {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  // While a year is typed, it passes through 0002, 0020 and 0203.
  return /^[1-9]\d{3}-/.test(day ?? '') && !Number.isNaN(start.getTime()) ? start.toISOString() : undefined;
}

/** The range of `PeriodFilter`, including both days in full, in the form that the API takes. */
export function usePeriod() {
  const [search] = useSearchParams();
  return { since: startOf(search.get('since')), until: startOf(search.get('until'), 1) };
}

export function PeriodFilter() {
  return (
    <>
      <FilterInput name="since" label="First day" type="date" max="9998-12-31" />
      <FilterInput name="until" label="Last day" type="date" max="9998-12-31" />
    </>
  );
}
