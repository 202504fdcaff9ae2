import { useId, type KeyboardEvent, type ReactNode } from 'react';

interface TabsProps<Key extends string> {
  label: string;
  tabs: Partial<Record<Key, ReactNode>>;
  value: Key;
  onChange(this: void, key: Key): void;
  /** The content of the chosen tab. */
  children: ReactNode;
}

export function Tabs<Key extends string>({ label, tabs, value, onChange, children }: TabsProps<Key>) {
  const id = useId();
  const keys = (Object.keys(tabs) as Key[]).filter((key) => Boolean(tabs[key]));
  function move({ key }: KeyboardEvent): void {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && keys.at((keys.indexOf(value) + step) % keys.length);
    if (!next) return;
    onChange(next);
    document.getElementById(`${id}-${next}`)?.focus();
  }
  return (
    <div className="stack">
      <div className="tabs" role="tablist" aria-label={label} onKeyDown={move}>
        {keys.map((key) => (
          <button
            key={key}
            id={`${id}-${key}`}
            type="button"
            role="tab"
            aria-selected={key === value}
            tabIndex={key === value ? 0 : -1}
            onClick={() => onChange(key)}
          >
            {tabs[key]}
          </button>
        ))}
      </div>
      <div className="stack" role="tabpanel" aria-labelledby={`${id}-${value}`}>
        {children}
      </div>
    </div>
  );
}
