import { useEffect, useState } from 'react';
import { Note, type Tone } from './feedback.tsx';

interface Toast {
  text: string;
  tone: Tone;
}

const SHOWN_MS = 6000;

/** Says briefly what has just happened. */
export const toast = (text: string, tone: Tone = 'good'): void =>
  void dispatchEvent(new CustomEvent<Toast>('toast', { detail: { text, tone } }));

export const toastError = (error: Error): void => toast(error.message, 'bad');

export function Toasts() {
  const [toasts, setToasts] = useState<Toast[]>([]);
  useEffect(() => {
    function show(event: Event): void {
      const { detail } = event as CustomEvent<Toast>;
      setToasts((shown) => [...shown.slice(-2), detail]);
      setTimeout(() => setToasts((shown) => shown.filter((one) => one !== detail)), SHOWN_MS);
    }
    addEventListener('toast', show);
    return () => removeEventListener('toast', show);
  }, []);
  return (
    <div className="toasts" role="status">
      {toasts.map(({ text, tone }, index) => (
        <Note key={index} tone={tone}>
          {text}
        </Note>
      ))}
    </div>
  );
}
