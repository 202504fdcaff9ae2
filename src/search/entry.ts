import type { Attachment } from '../model/attachment.ts';
import { senderOf, type ItemSummary } from '../model/item.ts';
import type { Json } from '../model/json.ts';
import { spellingsOf } from '../runtime/networks.ts';
import type { ChangedItem, IndexEntry } from '../store/search/indexing.ts';
import { ANY_WORD } from '../store/search/terms.ts';
import { bandWord, measureIn, type Measure } from './measures.ts';
import { fieldName, Vocabulary } from './words.ts';

/** A tsvector holds at most a megabyte, and a character takes up to three bytes. */
const MAX_VOCABULARY = 250_000;

/** One searchable value of an item, with the name by which a search can ask for it. */
interface Value {
  place: 'subject' | 'text' | 'field';
  name: string;
  text: string;
  attachment?: Attachment;
}

/** A nested field is named by its path, such as "supplier.name". The members of a list take the list's name. */
function addField(values: Value[], name: string, value: Json | undefined, attachment?: Attachment): void {
  if (value === null || value === undefined) return;
  if (typeof value !== 'object') values.push({ place: 'field', name, text: String(value), attachment });
  else if (Array.isArray(value)) for (const member of value) addField(values, name, member, attachment);
  else for (const key of Object.keys(value)) addField(values, name ? `${name}.${key}` : key, value[key], attachment);
}

/** Bcc is left out: a search must not tell a reader who else got the message. */
export function valuesOf(item: ItemSummary, text: string | null): Value[] {
  const values: Value[] = [{ place: 'subject', name: 'subject', text: item.subject }];
  if (text) values.push({ place: 'text', name: 'text', text });
  addField(values, '', item.fields);
  const [from, { origin }] = [senderOf(item), item];
  addField(values, 'from', from && spellingsOf(from));
  if (origin) {
    const [to, cc] = [origin.to.flatMap(spellingsOf), origin.cc.flatMap(spellingsOf)];
    addField(values, '', { from: origin.fromName, to, cc });
  }
  for (const file of item.attachments) {
    addField(values, 'filename', file.filename, file);
    addField(values, '', file.fields, file);
  }
  return values;
}

/**
 * Builds an item's entry in the index. `text` is null if it is too long to be loaded with the item. It is then queued
 * for extraction like an attachment, as an HTML body is.
 */
export function entryOf({ doc: item, text, position }: ChangedItem, mask: (text: string) => string): IndexEntry {
  const vocabulary = new Vocabulary();
  const measures = Object.create(null) as Record<string, Measure[]>;
  let wording = '';
  let field = '';
  let lastName: string | undefined;
  for (const { place, name, text: value } of valuesOf(item, text)) {
    if (name !== lastName) field = fieldName(name);
    wording += name === lastName ? '|' : `\n${field}\t`;
    lastName = name;
    wording += vocabulary.add(mask(value));
    const measure = place === 'field' ? measureIn(value) : undefined;
    if (measure !== undefined) (measures[field] ??= []).push(measure);
  }
  measures.date ??= [item.origin?.date ?? item.createdAt];
  for (const name in measures)
    for (const measure of measures[name] ?? []) vocabulary.addVerbatim(bandWord(name, measure));

  const ownFile = text === null ? (item.textHash ?? item.htmlHash) : null;
  const files = item.attachments.map(({ hash }) => ({ hash, isText: false }));
  if (ownFile) files.push({ hash: ownFile, isText: true });
  const words = vocabulary.toString();
  return { id: item.id, position, words: words.length > MAX_VOCABULARY ? ANY_WORD : words, wording, measures, files };
}
