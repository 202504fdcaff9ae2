// What a form needs of a table's fields.
import type { ChoiceSource } from '../engine/table/fields.ts';
import { isObject, type Json, type JsonObject } from '../model/json.ts';
import { ANY_VALUE, comparable } from '../model/list.ts';
import { Refusal } from '../model/problem.ts';
import { isAdhoc, type WorkflowRef } from '../model/table.ts';
import type { Registry } from '../sinks/registry.ts';

/** A longer list is not offered. The value is typed, and checked all the same. */
const MAX_CHOICES = 2000;

async function choicesOf(registry: Registry, { list, column, label = column }: ChoiceSource, isNumber: boolean) {
  const found = await registry.list(list).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
  const { columns = [], rows = [] } = found?.list ?? {};
  const [valueAt, labelAt] = [column, label].map((name) =>
    columns.findIndex((one) => comparable(one) === comparable(name)),
  );
  const titles = new Map<string, string>();
  for (const cells of rows) {
    const value = String(cells[valueAt!] ?? '');
    if (value && value !== ANY_VALUE) titles.getOrInsert(value, String(cells[labelAt!] || value));
    if (titles.size > MAX_CHOICES) return [];
  }
  return Array.from(titles, ([value, title]) => ({ const: isNumber ? Number(value) : value, title }));
}

/** Adds a `oneOf` to each part of a schema that takes its choices from a list. */
async function withChoices(registry: Registry, schema: Json): Promise<Json> {
  if (Array.isArray(schema)) return Array.fromAsync(schema, (one) => withChoices(registry, one));
  if (!isObject(schema)) return schema;
  const entries = await Array.fromAsync(Object.entries(schema), async ([key, value]) => [
    key,
    await withChoices(registry, value),
  ]);
  const source = schema.choicesFrom;
  const isNumber = schema.type === 'number' || schema.type === 'integer';
  const oneOf =
    isObject(source) && typeof source.list === 'string'
      ? await choicesOf(registry, source as ChoiceSource, isNumber)
      : [];
  return { ...(Object.fromEntries(entries) as JsonObject), ...(oneOf.length > 0 && { oneOf }) };
}

/** The table's `fields` schema, which is empty where there is none. Anyone may write an ad-hoc table, so it gets no list. */
export async function formFieldsOf(
  { registry }: { registry: Registry },
  workflow: WorkflowRef | null,
): Promise<JsonObject> {
  const fields = (workflow && (await registry.published(workflow)).source.fields) ?? {};
  return isAdhoc(workflow) ? fields : ((await withChoices(registry, fields)) as JsonObject);
}
