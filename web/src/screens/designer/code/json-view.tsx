import type { Diagnostic } from '@codemirror/lint';
import { useMemo } from 'react';
import { spanOf } from '../../../../../src/authoring/locate-finding.ts';
import type { JsonObject } from '../../../../../src/model/json.ts';
import { useRead } from '../../../api/hooks.ts';
import { useDesigner } from '../context.ts';
import { treeOf, type JsonError } from '../draft/json-text.ts';
import { sentence } from '../draft/problems.ts';
import { jsonCompletion } from './completions.ts';
import { Editor } from './editor.tsx';

const marked = (
  text: string,
  { offset, length, message }: JsonError,
  severity: Diagnostic['severity'],
): Diagnostic => ({
  from: offset,
  // Only the first line is marked, since a mark under a whole list would hide those inside it.
  to: offset + text.slice(offset, offset + length).split('\n', 1)[0]!.length,
  severity,
  message: sentence(message),
});

export function JsonView() {
  const { draft, edit, outline, faults, problems, revealed } = useDesigner();
  const { text } = draft;
  const schema = useRead('GET /authoring/schema').data as JsonObject | undefined;

  const diagnostics = useMemo(() => {
    if (faults) return faults.map((fault) => marked(text, fault, 'error'));
    const root = treeOf(text)!;
    return problems.map((problem) => marked(text, spanOf(text, root, problem), problem.severity));
  }, [text, faults, problems]);

  const place = revealed && (faults?.[0] ?? spanOf(text, treeOf(text)!, revealed));
  const cursor = { trigger: revealed, offset: place?.offset };

  return (
    <Editor
      large
      label="The table as JSON"
      language="json"
      value={text}
      onChange={(value) => edit(() => value, 'json')}
      complete={jsonCompletion(schema, outline)}
      {...{ diagnostics, cursor }}
    />
  );
}
