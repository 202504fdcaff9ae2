import { ImageOff } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../ui/button.tsx';
import type { Item } from './item.ts';
import './items.css';
import { PlainText } from './plain-text.tsx';

const LINE = { characters: 80, pixels: 24 };
const HEIGHT = { min: 180, max: 560 };

/** The frame has another origin and runs no script, so its height cannot be measured. */
function estimateHeight(text: string): number {
  const lines = text.split('\n', 100).reduce((sum, line) => sum + Math.ceil((line.length + 1) / LINE.characters), 5);
  return Math.min(HEIGHT.max, Math.max(HEIGHT.min, lines * LINE.pixels));
}

/** Shows untrusted HTML that the server has sanitised. Only its links work, and they open in a new tab. */
export function MailFrame({ src, title, height = HEIGHT.max }: { src: string; title: string; height?: number }) {
  return (
    <div className="mail-frame" style={{ height }}>
      <iframe
        key={src}
        src={src}
        title={title}
        sandbox="allow-popups allow-popups-to-escape-sandbox"
        referrerPolicy="no-referrer"
      />
    </div>
  );
}

export function NoRemotePictures() {
  return (
    <span className="muted small grow no-pictures" title="They can tell the sender that you read this.">
      <ImageOff size={14} aria-hidden />
      Remote pictures are off.
    </span>
  );
}

export function ItemText({ item: { text = '', htmlUrl } }: { item: Pick<Item, 'text' | 'htmlUrl'> }) {
  const [isPlain, setPlain] = useState(false);
  const plain = text.trim() && (
    <p dir="auto">
      <PlainText>{text.trimEnd()}</PlainText>
    </p>
  );
  if (!htmlUrl) return plain || null;
  return (
    <div className="stack tight">
      {(isPlain && plain) || (
        <MailFrame src={`${htmlUrl}/page`} title="The text, as it was formatted" height={estimateHeight(text)} />
      )}
      <div className="row end">
        {!isPlain && <NoRemotePictures />}
        {plain && (
          <Button variant="quiet" onClick={() => setPlain(!isPlain)}>
            {isPlain ? 'Show formatted' : 'Show plain text'}
          </Button>
        )}
      </div>
    </div>
  );
}
