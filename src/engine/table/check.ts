import type { Finding } from '../../model/problem.ts';
import { readCalendar } from '../time/calendar-source.ts';
import { readDraft } from './draft.ts';

export function checkTable(source: unknown): { errors: Finding[]; warnings: Finding[] } {
  const table = readDraft(source);
  const errors = [table, ...table.rows].flatMap((draft) => draft.findings);
  return { errors: [...errors, ...readCalendar(table.sound.calendar ?? {}).findings], warnings: [] };
}
