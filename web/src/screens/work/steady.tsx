import { useEffect, useRef, type ReactNode } from 'react';

/** Roughly how long a person needs to notice a change and stop a click. */
const SETTLE_MS = 500;

/** Ignores clicks on choices for a moment after the layout shifts, so that nobody answers the wrong request. */
export function ClickGuard({ children }: { children: ReactNode }) {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = ref.current!;
    let timer: ReturnType<typeof setTimeout>;
    const observer = new ResizeObserver(() => {
      element.dataset.moving = 'true';
      clearTimeout(timer);
      timer = setTimeout(() => delete element.dataset.moving, SETTLE_MS);
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return <div ref={ref}>{children}</div>;
}
