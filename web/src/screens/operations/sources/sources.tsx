import { Collections } from '../../../settings/collection.tsx';
import { mailboxes } from './mailboxes.tsx';
import { watches } from './watches.tsx';

export default function Sources() {
  return (
    <Collections
      title="Sources"
      subtitle="Places from which mail and documents are fetched."
      of={[mailboxes, watches]}
    />
  );
}
