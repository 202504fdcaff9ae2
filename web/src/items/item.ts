import { useQuery } from '@tanstack/react-query';
import type { Details } from '../../../src/model/audit.ts';
import type { JsonObject } from '../../../src/model/json.ts';
import { call, type ResponseOf } from '../api/call.ts';

export type Item = ResponseOf<'GET /items/:id'>;
export type Attachment = Item['attachments'][number];
export type Entry = ResponseOf<'GET /items/:id/audit'>['entries'][number] &
  Omit<Details, 'notes'> & { erased?: boolean };

/** The `fields` schema of the item's own version of its table. Its choices may come from lists, which change. */
export function useFieldsSchema({ id, workflow }: Pick<Item, 'id' | 'workflow'>) {
  return useQuery({
    queryKey: ['api', 'fields', workflow],
    queryFn: async () =>
      workflow ? ((await call('GET /items/:id/form', { params: { id } })).fields as JsonObject) : {},
    staleTime: 60_000,
  });
}
