import { ClipboardList, Inbox as InboxIcon } from 'lucide-react';
import { lazy } from 'react';
import type { Screen } from '../screen.ts';
import { Inbox, InboxCount } from './inbox.tsx';

export const workScreens: Screen[] = [
  { path: '/', component: Inbox, link: { section: 'Work', label: 'Inbox', icon: InboxIcon, badge: InboxCount } },
  {
    path: '/mine',
    component: lazy(() => import('./mine.tsx')),
    link: { section: 'Work', label: 'My submissions', icon: ClipboardList },
  },
];
