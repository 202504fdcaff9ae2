import { autocompletion, closeBrackets, closeBracketsKeymap, type CompletionSource } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { javascriptLanguage } from '@codemirror/lang-javascript';
import { jsonLanguage } from '@codemirror/lang-json';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { search, searchKeymap } from '@codemirror/search';
import { Annotation } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, repositionTooltips, tooltips } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react';
import './editor.css';

interface EditorProps {
  label: string;
  language: 'json' | 'script';
  value: string;
  onChange(this: void, value: string): void;
  complete: CompletionSource;
  /** Adds line numbers and search. */
  large?: boolean;
  /** Gives the editor its own undo history, for text that is not part of the draft. */
  ownUndo?: boolean;
  diagnostics?: Diagnostic[];
  /** The cursor moves to `offset` whenever `trigger` is a new object. */
  cursor?: { trigger?: object; offset?: number };
  describedBy?: string;
}

const fromOutside = Annotation.define<true>();

/** The smallest change that turns one text into the other, so that the scroll position is kept. */
function difference(old: string, text: string) {
  const most = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < most && old[from] === text[from]) from++;
  while (from + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

/** A code editor. Tab moves the focus on, as in any other field, and does not indent. */
export function Editor(props: EditorProps) {
  const { label, language, value, large, ownUndo, diagnostics, cursor: { trigger } = {}, describedBy = '' } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useEffectEvent(() => props);

  useLayoutEffect(() => {
    const extensions = [
      EditorView.cspNonce.of(document.querySelector<HTMLElement>('meta[property=csp-nonce]')?.nonce ?? ''),
      EditorView.contentAttributes.of({ 'aria-label': label, 'aria-describedby': describedBy, tabindex: '0' }),

      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions[0]?.annotation(fromOutside)) latest().onChange(state.doc.toString());
      }),
      language === 'json' ? jsonLanguage : javascriptLanguage,
      [syntaxHighlighting(classHighlighter), bracketMatching(), closeBrackets(), indentOnInput()],
      autocompletion({ override: [(context) => latest().complete(context)], icons: false }),
      tooltips({ position: 'fixed' }),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap]),
      large ? [lineNumbers(), lintGutter(), search({ top: true }), keymap.of(searchKeymap)] : EditorView.lineWrapping,
      ownUndo ? [history(), keymap.of(historyKeymap)] : [],
    ];
    const made = (view.current = new EditorView({ parent: parent.current!, doc: latest().value, extensions }));
    return () => made.destroy();
  }, [label, language, large, ownUndo, describedBy]);

  useLayoutEffect(() => {
    const old = view.current?.state.doc.toString() ?? value;
    const text = value.replace(/\r\n?/g, '\n');
    if (old === text) return;
    const changes = difference(old, text);
    const selection = { anchor: changes.from + changes.insert.length };
    const scrollIntoView = view.current?.hasFocus;
    view.current?.dispatch({ changes, selection, scrollIntoView, annotations: fromOutside.of(true) });
  }, [value]);

  useEffect(() => {
    if (diagnostics) view.current?.dispatch(setDiagnostics(view.current.state, diagnostics));
  }, [diagnostics]);

  useEffect(() => {
    if (!trigger || !view.current) return;
    const anchor = Math.min(latest().cursor?.offset ?? 0, view.current.state.doc.length);
    view.current.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
    view.current.focus();
  }, [trigger]);

  // The editor moves when an error appears above it, and an open list of completions must move with it.
  useEffect(() => {
    if (view.current?.hasFocus) repositionTooltips(view.current);
  });

  return <div ref={parent} className="code" data-large={large} />;
}
