import { isObject, own, sameJson, type Json, type JsonObject } from '../../../../src/model/json.ts';
import { objectOr, stepsOf } from '../schema.ts';
import type { Group, Shape } from './shape.ts';

/** The values of the controls. Parts are keyed by position, since a field's name may contain any character. */
export type Draft = string | boolean | GroupDraft | { entries: { value: Draft }[] };

interface GroupDraft {
  parts: Draft[];
  /** Whether the group had a value when the form opened. If so, an unticked box means false and not "left empty". */
  existed: boolean;
}

const MINUTE_MS = 60_000;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function localMoment(moment: string): string {
  const date = new Date(moment);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toJSON()?.slice(0, 16) ?? '';
}

/** Converts a value for the controls. With `isNew`, missing values get their defaults. */
export function draftOf(shape: Shape, value: Json | undefined, isNew: boolean): Draft {
  if (shape.kind === 'group') {
    const given = objectOr(value);
    const parts = shape.parts.map((part) =>
      draftOf(part.shape, own(given, part.name) ?? (isNew ? part.defaultValue : undefined), isNew),
    );
    return { parts, existed: isObject(value) };
  }
  if (shape.kind === 'list') {
    return { entries: Array.isArray(value) ? value.map((one) => ({ value: draftOf(shape.entry, one, isNew) })) : [] };
  }
  if (shape.kind === 'boolean') return value === true;
  if (value === undefined) return '';
  if (shape.kind === 'choice') return String(shape.options.findIndex((option) => sameJson(option.value, value)));
  if (shape.kind === 'json' || shape.kind === 'any' || typeof value !== 'string') return JSON.stringify(value, null, 2);
  return shape.kind === 'moment' ? localMoment(value) : value;
}

export function jsonIn(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** Commas are refused, because "1,200" means 1200 in some countries and 1.2 in others. */
export function inputError({ kind }: Shape, typed: string): string | undefined {
  const text = typed.trim();
  if (text === '') return undefined;
  if (kind === 'json') return jsonIn(text) === undefined ? 'This is not valid JSON.' : undefined;
  if (kind !== 'number') return undefined;
  if (!NUMBER.test(text)) return 'Write a number such as 1200.50, with no commas or units.';
  return Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER ? 'This number is too large to keep exactly.' : undefined;
}

function groupValue({ parts }: Group, draft: GroupDraft, isRequired: boolean): JsonObject | undefined {
  const given = parts.flatMap(({ name, shape, isRequired: isNeeded }, place) => {
    const value = valueOf(shape, draft.parts[place] ?? '', isNeeded);
    return value === undefined ? [] : [[name, value] as const];
  });
  const hasValue = given.some(([, value]) => draft.existed || (value !== false && !sameJson(value, [])));
  return hasValue || isRequired ? Object.fromEntries(given) : undefined;
}

/**
 * Returns undefined for a control that was left empty. An empty list entry is kept, so that the others keep their
 * numbers.
 */
function valueOf(shape: Shape, draft: Draft, isRequired: boolean): Json | undefined {
  if (typeof draft === 'boolean') return draft;
  if (typeof draft === 'object') {
    if ('parts' in draft) return groupValue(shape as Group, draft, isRequired);
    const { entry } = shape as Shape & { kind: 'list' };
    const entries = draft.entries.map(({ value }) => valueOf(entry, value, true) ?? null);
    return entries.length > 0 || isRequired ? entries : undefined;
  }
  if (draft.trim() === '') return undefined;
  if (shape.kind === 'choice') return shape.options[Number(draft)]?.value;
  if (shape.kind === 'number') return Number(draft);
  if (shape.kind === 'moment') return new Date(draft).toISOString();
  const json = shape.kind === 'json' || shape.kind === 'any' ? jsonIn(draft) : undefined;
  return json === undefined ? draft : json;
}

export const fieldsOf = (form: Group, draft: Draft | undefined): JsonObject =>
  objectOr(valueOf(form, draft ?? '', true));

/** The merge patch (RFC 7396) that names only what differs. */
export function patchBetween(before: JsonObject, after: JsonObject): JsonObject {
  const changes = Object.keys({ ...before, ...after }).flatMap((name) => {
    const [from, to] = [own(before, name), own(after, name)];
    if (sameJson(from, to)) return [];
    return [[name, isObject(from) && isObject(to) ? patchBetween(from, to) : (to ?? null)] as const];
  });
  return Object.fromEntries(changes);
}

function nameIn(shape: Shape, name: string, [step, ...rest]: string[]): string {
  if (shape.kind === 'list') return step ? nameIn(shape.entry, `${name}.entries.${step}.value`, rest) : `${name}.whole`;
  if (shape.kind !== 'group') return name;
  const place = shape.parts.findIndex((part) => part.name === step);
  const part = shape.parts[place];
  return part ? nameIn(part.shape, `${name}.parts.${place}`, rest) : `${name}.whole`;
}

/** The name of the control for a problem's JSON Pointer. */
export function controlAt(form: Group, pointer: string): string {
  const [first = '', ...steps] = stepsOf(pointer);
  return first === 'fields' ? nameIn(form, first, steps) : first;
}
