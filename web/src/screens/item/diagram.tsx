import { useQuery } from '@tanstack/react-query';
import { send } from '../../api/call.ts';
import type { Item } from '../../items/item.ts';
import { Loaded } from '../../ui/feedback.tsx';

export function Diagram({ item: { id, workflow, state } }: { item: Item }) {
  const picture = useQuery({
    queryKey: ['diagram', workflow, state],
    queryFn: async () => (await send('GET /items/:id/diagram', { params: { id } })).text(),
    staleTime: Infinity,
  });
  return (
    <Loaded query={picture}>
      {(svg) => (
        <div className="place-diagram" tabIndex={0} role="group" aria-label="Diagram">
          <img
            src={`data:image/svg+xml,${encodeURIComponent(svg)}`}
            alt={`The states that an item can pass through. This one is in ${state}.`}
          />
        </div>
      )}
    </Loaded>
  );
}
