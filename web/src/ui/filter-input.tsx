import { useEffect, useRef, useState, type ComponentProps } from 'react';
import './filters.css';
import { Field } from './form.tsx';
import { useUrlState } from './url-state.ts';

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
