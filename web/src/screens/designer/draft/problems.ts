import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { call, type BodyOf } from '../../../api/call.ts';
import { readJson } from './json-text.ts';

export interface Problem {
  severity: 'error' | 'warning';
  /** A JSON Pointer. */
  path: string;
  message: string;
}

/** The server checks whatever it is given, so a draft need not be what the type says. */
export const tableIn = (text: string) => readJson(text).value as BodyOf<'POST /authoring/check'>;

/** The previous problems stay on the screen while a new text is checked. */
export function useProblems(text: string) {
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['designer', 'check', text],
    queryFn: ({ signal }) => call('POST /authoring/check', { body: tableIn(text), signal }),
    placeholderData: keepPreviousData,
    gcTime: 10_000,
  });
  const problems = useMemo(
    (): Problem[] => [
      ...(data?.errors ?? []).map((one) => ({ ...one, severity: 'error' as const })),
      ...(data?.warnings ?? []).map((one) => ({ ...one, severity: 'warning' as const })),
    ],
    [data],
  );
  return { problems, error, isChecked: data !== undefined && !isPlaceholderData };
}

export const problemsAt = (problems: Problem[], pointer: string): Problem[] =>
  problems.filter(({ path }) => `${path}/`.startsWith(`${pointer}/`));

export const toneOf = (problems: Problem[]): 'bad' | 'warn' | undefined =>
  problems.some(({ severity }) => severity === 'error') ? 'bad' : problems.length ? 'warn' : undefined;

export function rowAt(path: string): { index: number; key?: string } | undefined {
  const [, index, key] = /^\/rows\/(\d+)(?:\/([^/]+))?/.exec(path) ?? [];
  return index === undefined ? undefined : { index: Number(index), key };
}

export const sentence = (message: string): string => message.charAt(0).toUpperCase() + message.slice(1);
