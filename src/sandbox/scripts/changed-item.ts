import { isObject, type Json, type JsonObject } from '../../model/json.ts';

export const WRITABLE_PARTS = ['subject', 'fields', 'readers', 'authors', 'attachments'];

/** The writable parts of an item, with the changes that actions report. The original is shared, never changed. */
export class ChangedItem {
  readonly #parts: JsonObject = {};
  /** Made at the first change to a single field. */
  #fields: Map<string, Json> | undefined;
  #isPartSet = false;

  constructor(original: JsonObject) {
    for (const part of WRITABLE_PARTS) if (original[part] !== undefined) this.#parts[part] = original[part];
  }

  setPart(part: string, value: Json): void {
    this.#isPartSet = true;
    if (part === 'fields') this.#fields = undefined;
    if (WRITABLE_PARTS.includes(part)) this.#parts[part] = value;
  }

  /** Undefined removes the field. */
  setField(name: string, value: Json | undefined): void {
    if (!isObject(this.#parts.fields)) return;
    this.#fields ??= new Map(Object.entries(this.#parts.fields));
    if (value === undefined) this.#fields.delete(name);
    else this.#fields.set(name, value);
  }

  /** Null if nothing was written. */
  current(): JsonObject | null {
    if (this.#fields) return { ...this.#parts, fields: Object.fromEntries(this.#fields) };
    return this.#isPartSet ? { ...this.#parts } : null;
  }
}
