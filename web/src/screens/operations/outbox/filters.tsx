import { X } from 'lucide-react';
import { useSearchParams } from 'wouter';
import type { Body } from '../../../api/call.ts';
import { Button } from '../../../ui/button.tsx';
import { FilterInput } from '../../../ui/filter-input.tsx';

const TEXTS = ['recipient', 'folder', 'transport', 'set', 'item'] as const;

export type Filter = Pick<Body<'POST /outbox/hold'>, (typeof TEXTS)[number] | 'since' | 'until'>;

/** The start of a day where the person is, or of the day after. */
function midnight(day: string | null, daysLater: number): string | undefined {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.toJSON() ?? undefined;
}

export function useFilter(): Filter {
  const [search] = useSearchParams();
  const texts = Object.fromEntries(TEXTS.map((key) => [key, search.get(key)?.trim().toLowerCase() || undefined]));
  return { ...texts, since: midnight(search.get('since'), 0), until: midnight(search.get('until'), 1) };
}

export function Filters({ filter: { set, item } }: { filter: Filter }) {
  const [, setSearch] = useSearchParams();
  return (
    <>
      <div className="list-filters" role="search">
        <FilterInput name="recipient" label="Recipient" placeholder="A whole address, or a webhook" />
        <FilterInput name="folder" label="Folder" />
        <FilterInput name="transport" label="Transport" />
        <FilterInput name="since" label="Since" type="date" />
        <FilterInput name="until" label="Until" type="date" />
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
