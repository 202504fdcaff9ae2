import { Compass } from 'lucide-react';
import { Link } from 'wouter';
import { Empty } from './feedback.tsx';
import { Page } from './page.tsx';

export function NotFound({ what }: { what: 'page' | 'item' | 'list' }) {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title={`There is no such ${what}, or it is not open to you`}>
        <Link href="/">Go to your inbox</Link>
      </Empty>
    </Page>
  );
}
