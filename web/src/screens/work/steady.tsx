import { useEffect, useRef, type ReactNode } from 'react';

/** About the time that it takes to see a change and hold back a click. */
const SETTLE_MS = 500;

/** Some things must move the page, such as an error. For a moment after that, no choice in it takes a click. */
export function Steady({ children }: { children: ReactNode }) {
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
