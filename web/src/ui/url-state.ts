import { useSearchParams } from 'wouter';

/** A value kept in the page's address, so that it survives a reload and can be passed on as a link. */
export function useUrlState<Value extends string = string>(name: string, standard: NoInfer<Value>) {
  const [search, setSearch] = useSearchParams();
  function set(value: Value): void {
    const changed = new URLSearchParams(location.search);
    if (value === standard) changed.delete(name);
    else changed.set(name, value);
    setSearch(changed, { replace: true });
  }
  return [(search.get(name) ?? standard) as Value, set] as const;
}
