import { Activity, Cable, MailOpen, PanelBottom, Route, Send, Split, TriangleAlert, Webhook } from 'lucide-react';
import { forRoles, type Screen } from '../screen.ts';
import { IncidentCount } from './incident-count.tsx';

const [section, isFor] = ['Operations' as const, forRoles('admin')];

export const operationsScreens: Screen[] = [
  {
    path: '/outbox',
    load: () => import('./outbox/outbox.tsx'),
    isFor: forRoles('admin', 'mailer'),
    link: { section, label: 'Outbox', icon: Send },
  },
  { path: '/outbox/suppressions', load: () => import('./outbox/suppressions.tsx'), isFor },
  {
    path: '/incidents',
    load: () => import('./incidents.tsx'),
    isFor,
    link: { section, label: 'Incidents', icon: TriangleAlert, badge: IncidentCount },
  },
  {
    path: '/sources',
    load: () => import('./sources/sources.tsx'),
    isFor,
    link: { section, label: 'Sources', icon: MailOpen },
  },
  {
    path: '/routing',
    load: () => import('./routing.tsx'),
    isFor,
    link: { section, label: 'Routing', icon: Split },
  },
  {
    path: '/footers',
    load: () => import('./footers.tsx'),
    isFor,
    link: { section, label: 'Footers', icon: PanelBottom },
  },
  {
    path: '/transports',
    load: () => import('./transports/transports.tsx'),
    isFor,
    link: { section, label: 'Transports', icon: Route },
  },
  {
    path: '/webhooks',
    load: () => import('./webhooks.tsx'),
    isFor,
    link: { section, label: 'Webhooks', icon: Webhook },
  },
  {
    path: '/connections',
    load: () => import('./connections.tsx'),
    isFor,
    link: { section, label: 'Connections', icon: Cable },
  },
  {
    path: '/system',
    load: () => import('./system.tsx'),
    isFor: forRoles('admin', 'monitor'),
    link: { section, label: 'System', icon: Activity },
  },
];
