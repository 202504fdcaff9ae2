import { X } from 'lucide-react';
import { useSearchParams } from 'wouter';
import type { BodyOf } from '../../../api/call.ts';
import { Button } from '../../../ui/button.tsx';
import { FilterInput, FolderFilter, PeriodFilter, usePeriod } from '../../../ui/filters.tsx';

const TEXTS = ['recipient', 'folder', 'transport', 'set', 'item'] as const;

export type Filter = Pick<BodyOf<'POST /outbox/hold'>, (typeof TEXTS)[number] | 'since' | 'until'>;

export function useFilter(): Filter {
  const [search] = useSearchParams();
  const texts = Object.fromEntries(TEXTS.map((key) => [key, search.get(key)?.trim().toLowerCase() || undefined]));
  return { ...texts, ...usePeriod() };
}

export function Filters({ filter: { set, item } }: { filter: Filter }) {
  const [, setSearch] = useSearchParams();
  return (
    <>
      <div className="list-filters" role="search">
        <FilterInput name="recipient" label="Recipient" placeholder="Address or name" />
        <FolderFilter />
        <FilterInput name="transport" label="Transport" />
        <PeriodFilter />
      </div>
      {(set ?? item) && (
        <div>
          <Button icon={X} onClick={() => setSearch({})}>
            Only the mail of one {set ? 'set' : 'item'}
          </Button>
        </div>
      )}
    </>
  );
}
