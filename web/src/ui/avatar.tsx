import type { CSSProperties } from 'react';

export function Avatar({ email }: { email: string }) {
  const hue = Array.from(email).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return (
    <span className="avatar" style={{ '--hue': hue } as CSSProperties} aria-hidden>
      {Array.from(email)[0]?.toUpperCase()}
    </span>
  );
}
