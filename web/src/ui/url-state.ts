import { useSearchParams } from 'wouter';

/** A value that is stored in the URL, so that it survives a reload and can be shared as a link. */
export function useUrlState<Value extends string = string>(name: string, defaultValue: NoInfer<Value>) {
  const [search, setSearch] = useSearchParams();
  function set(value: Value): void {
    const changed = new URLSearchParams(location.search);
    if (value === defaultValue) changed.delete(name);
    else changed.set(name, value);
    setSearch(changed, { replace: true });
  }
  return [(search.get(name) ?? defaultValue) as Value, set] as const;
}
