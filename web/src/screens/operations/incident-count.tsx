import { useRead } from '../../api/hooks.ts';
import { Badge } from '../../ui/feedback.tsx';
import { formatCount } from '../../ui/format.tsx';

export function IncidentCount() {
  const open = useRead('GET /incidents/count', {}, { refetchInterval: 30_000 }).data?.open;
  return open ? <Badge tone="bad">{formatCount(open)}</Badge> : null;
}
