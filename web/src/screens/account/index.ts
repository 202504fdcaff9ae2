import { Mailbox } from 'lucide-react';
import type { Me } from '../../api/session.ts';
import type { Screen } from '../screen.ts';

export const hasTrialMailbox = (me: Me): boolean => me.localMode && me.roles.includes('admin');

export const accountScreens: Screen[] = [
  { path: '/account', load: () => import('./account.tsx') },
  {
    path: '/trial',
    load: () => import('./trial.tsx'),
    isFor: hasTrialMailbox,
    link: { section: 'Work', label: 'Trial mailbox', icon: Mailbox },
  },
];
