import { useRead } from '../api/hooks.ts';
import { FilterSelect } from './filter-select.tsx';

/** Chooses the `folder` of the page's address. `seen`: those of items that were shared with the person one by one. */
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
