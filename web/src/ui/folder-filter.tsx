import { useRead } from '../api/hooks.ts';
import { FilterSelect } from './filter-select.tsx';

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
