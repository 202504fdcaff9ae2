import type { AroundNavHandler } from 'wouter';
import { arrive } from '../ui/page.tsx';
import { mayLeave } from '../ui/unsaved.ts';

/** A move that replaces the address is the page's own, as of a filter or after a save. Any other leads to a new page. */
export const aroundNav: AroundNavHandler = (navigate, to, options) => {
  const { href, pathname } = new URL(to, location.href);
  if (options?.replace || href === location.href) return navigate(to, { replace: true });
  if (!mayLeave()) return;
  const isOtherScreen = pathname !== location.pathname;
  navigate(to, options);
  if (isOtherScreen) arrive();
};
