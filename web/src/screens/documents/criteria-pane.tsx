import { Fragment } from 'react';
import { useRead } from '../../api/hooks.ts';
import { FolderFilter } from '../../ui/folder-filter.tsx';
import { Button } from '../../ui/button.tsx';
import { FilterInput } from '../../ui/filter-input.tsx';
import { FilterSelect } from '../../ui/filter-select.tsx';
import { PeriodFilter } from '../../ui/period.tsx';
import type { Found } from './columns.tsx';
import { Conditions } from './conditions.tsx';
import { STATUSES, type Criteria } from './use-criteria.ts';

const SYNTAX = [
  ['hotel berlin', 'both words'],
  ['"late delivery"', 'this phrase'],
  ['deliver*', 'any ending'],
  ['m?ller', 'any one letter'],
  ['taxi OR train', 'either word'],
  ['-draft', 'without it'],
  ['filename:*.pdf', 'in a field'],
  ['amount:10..25', 'in a range'],
];

function Help() {
  return (
    <details className="search-help small">
      <summary className="muted">How to search</summary>
      <dl>
        {SYNTAX.map(([example, meaning]) => (
          <Fragment key={example}>
            <dt>
              <code>{example}</code>
            </dt>
            <dd className="muted">{meaning}</dd>
          </Fragment>
        ))}
      </dl>
      <p className="muted">Attachments are searched too. Capitals and accents do not matter.</p>
    </details>
  );
}

function StateFilter({ folder, rows }: { folder?: string; rows: Found[] }) {
  const folders = useRead('GET /states').data?.folders.filter(({ name }) => !folder || name === folder) ?? [];
  const states = new Set([...folders.flatMap((one) => one.states), ...rows.flatMap(({ state }) => state ?? [])]);
  const options = Array.from(states, (state) => [state, state] as const).sort(([a], [b]) => a.localeCompare(b));
  return <FilterSelect name="state" label="State" options={[['', 'Any'], ...options]} />;
}

interface CriteriaPaneProps {
  criteria: Criteria;
  rows: Found[];
  fields: string[];
  onDone(this: void): void;
}

export function CriteriaPane({ criteria, rows, fields, onDone }: CriteriaPaneProps) {
  const { filters, isAny, clear } = criteria;
  return (
    <div className="criteria" role="search" aria-label="Criteria">
      <FilterInput name="q" label="Words" placeholder="Search text and files" />
      <div className="criteria-more">
        <Help />
        <FolderFilter seen={rows.map(({ folder }) => folder)} />
        <div className="criteria-pair">
          <StateFilter folder={filters.folder} rows={rows} />
          <FilterSelect name="status" label="Status" options={[['', 'Any'], ...Object.entries(STATUSES)]} />
        </div>
        {filters.overdueDays && (
          <FilterInput name="days" label="Days in one state" type="number" min={0} placeholder="7" />
        )}
        <FilterInput name="from" label="Sender" placeholder="Name or address" />
        <FilterSelect
          name="dated"
          label="Dates"
          options={[
            ['', 'When it was received'],
            ['sent', 'When it is dated'],
          ]}
        />
        <PeriodFilter />
        <FilterSelect
          name="files"
          label="Files"
          options={[
            ['', 'Any'],
            ['unreadable', 'Could not be read'],
          ]}
        />
        <Conditions criteria={criteria} fields={fields} />
        {isAny && (
          <Button variant="quiet" onClick={clear}>
            Clear all
          </Button>
        )}
        <Button variant="primary" className="button one-pane" onClick={onDone}>
          Show the results
        </Button>
      </div>
    </div>
  );
}
