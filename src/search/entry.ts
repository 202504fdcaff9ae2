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
/** A plain part this short may only say to read the HTML, so that is indexed too. */
const MAX_PLACEHOLDER_LENGTH = 1000;

/** One searchable value of an item, with the name by which a search can ask for it. */
interface Value {
  place: 'subject' | 'text' | 'followUp' | 'field';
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

/** The item's files, and then those that only its later mail has. */
export function filesOf({ attachments }: ItemSummary, followUps: ChangedItem['followUps']): Attachment[] {
  if (!followUps) return attachments;
  const own = new Set(attachments.map(({ hash }) => hash));
  return [...attachments, ...followUps.flatMap((mail) => mail.attachments).filter(({ hash }) => !own.has(hash))];
}

/** Bcc is left out: a search must not tell a reader who else got the message. */
export function valuesOf(item: ItemSummary, { text, followUps }: Pick<ChangedItem, 'text' | 'followUps'>): Value[] {
  const values: Value[] = [{ place: 'subject', name: 'subject', text: item.subject }];
  if (text) values.push({ place: 'text', name: 'text', text });
  for (const mail of followUps ?? []) values.push({ place: 'followUp', name: 'text', text: mail.text });
  addField(values, '', item.fields);
  const [from, { origin }] = [senderOf(item), item];
  addField(values, 'from', from && spellingsOf(from));
  if (origin) {
    const [to, cc] = [origin.to.flatMap(spellingsOf), origin.cc.flatMap(spellingsOf)];
    addField(values, '', { from: origin.fromName, to, cc });
  }
  for (const file of filesOf(item, followUps)) {
    addField(values, 'filename', file.filename, file);
    addField(values, '', file.fields, file);
  }
  return values;
}

/**
 * Builds an item's entry in the index. `text` is null if it is too long to be loaded with the item. It is then queued
 * for extraction like an attachment.
 */
export function entryOf(changed: ChangedItem, mask: (text: string) => string): IndexEntry {
  const { doc: item, text, position, followUps } = changed;
  const vocabulary = new Vocabulary();
  const measures = Object.create(null) as Record<string, Measure[]>;
  let wording = '';
  let field = '';
  let lastName: string | undefined;
  for (const { place, name, text: value } of valuesOf(item, changed)) {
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

  const ownFile =
    text === null ? (item.textHash ?? item.htmlHash) : text.length <= MAX_PLACEHOLDER_LENGTH && item.htmlHash;
  const files = filesOf(item, followUps).map(({ hash }) => ({ hash, isText: false }));
  if (ownFile) files.push({ hash: ownFile, isText: true });
  const words = vocabulary.toString();
  return { id: item.id, position, words: words.length > MAX_VOCABULARY ? ANY_WORD : words, wording, measures, files };
}
