import { useSearchParams } from 'wouter';
import type { CallInput } from '../../api/call.ts';
import { usePeriod } from '../../ui/filters.tsx';
import { conditionIn, conditionText, searchOf, type Condition } from './search.ts';

type Filters = NonNullable<CallInput<'GET /export'>['query']>;

/** The URL parameters that are not search criteria. */
const VIEW = ['sort', 'item', 'file'];

export const STATUSES = { open: 'Open', closed: 'Closed', overdue: 'Overdue' };

export function useCriteria() {
  const [search, setSearch] = useSearchParams();
  const period = usePeriod();
  const given = (name: string) => search.get(name) ?? '';
  const conditions = search.getAll('where').flatMap((text) => conditionIn(text) ?? []);
  const status = given('status');
  // The period can apply to the Date header, since imported mail arrives long after it was written.
  const written: Condition[] = [];
  const isByDate = given('dated') === 'sent';
  if (isByDate && period.since) written.push({ field: 'date', test: 'least', value: given('since') });
  if (isByDate && period.until) written.push({ field: 'date', test: 'most', value: given('until') });

  const filters: Filters = {
    q: searchOf(given('q'), given('from'), [...conditions, ...written]),
    folder: given('folder'),
    state: given('state'),
    open: status === 'open' ? 'true' : status === 'closed' ? 'false' : undefined,
    overdueDays: status === 'overdue' ? given('days') || '7' : undefined,
    unreadable: given('files') === 'unreadable' ? 'true' : undefined,
    ...(isByDate ? {} : period),
  };
  const keep = (isKept: (name: string) => boolean, more: string[][] = []) =>
    setSearch(new URLSearchParams([...Array.from(search).filter(([name]) => isKept(name)), ...more]), {
      replace: true,
    });
  return {
    filters,
    conditions,
    isAny: Object.values(filters).some(Boolean),
    /** The number of criteria other than the search words. */
    count: Array.from(search.keys()).filter((name) => ![...VIEW, 'q', 'days', 'dated'].includes(name)).length,
    setConditions: (all: Condition[]) =>
      keep(
        (name) => name !== 'where',
        all.map((one) => ['where', conditionText(one)]),
      ),
    clear: () => keep((name) => VIEW.includes(name)),
  };
}

export type Criteria = ReturnType<typeof useCriteria>;
