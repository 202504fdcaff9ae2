import { ClipboardList, Inbox as InboxIcon } from 'lucide-react';
import type { Screen } from '../screen.ts';
import { Inbox, InboxCount } from './inbox.tsx';

export const workScreens: Screen[] = [
  {
    path: '/',
    load: async () => ({ default: Inbox }),
    link: { section: 'Work', label: 'Inbox', icon: InboxIcon, badge: InboxCount },
  },
  {
    path: '/mine',
    load: () => import('./mine.tsx'),
    link: { section: 'Work', label: 'My submissions', icon: ClipboardList },
  },
];
