import type { ItemSummary } from '../model/item.ts';
import { inTimeSlices } from '../runtime/clock.ts';
import { textsMatching, type Texts } from '../store/search/files.ts';
import type { Search } from '../store/search/terms.ts';
import type { Db } from '../store/sql.ts';
import { valuesOf } from './entry.ts';
import { excerptOf, markerOf, type Marker } from './excerpt.ts';
import type { Snippet } from './views.ts';
import { fieldName } from './words.ts';

const MAX_SNIPPETS = 3;
const ITEMS_AT_ONCE = 50;

const isAskedOf = ({ field }: Marker, name: string) =>
  field === undefined || `${fieldName(name)}.`.startsWith(`${field}.`);

function snippetsOf(item: ItemSummary, texts: Texts | undefined, markers: Marker[], mask: (text: string) => string) {
  const inFiles = (texts?.passages ?? []).flatMap(({ hash, isText, text }) => {
    const attachment = item.attachments.find((file) => file.hash === hash);
    if (isText) return { place: 'text', name: 'text', text, attachment: undefined } as const;
    return attachment ? ({ place: 'attachment', name: 'attachment', text, attachment } as const) : [];
  });
  const inItem = valuesOf(item, texts?.text ?? null);
  const isField = ({ place }: { place: string }) => place === 'field';
  const snippets: Snippet[] = [];
  for (const value of [...inItem.filter((one) => !isField(one)), ...inFiles, ...inItem.filter(isField)]) {
    const { place, name, text, attachment: file } = value;
    const excerpt = excerptOf(
      mask(text),
      markers.filter((marker) => isAskedOf(marker, name)),
    );
    const attachment = file && { filename: file.filename, hash: file.hash };
    if (excerpt) snippets.push({ place, field: isField(value) ? name : undefined, attachment, ...excerpt });
    if (snippets.length === MAX_SNIPPETS) break;
  }
  return snippets;
}

/** Where each of these items says what was searched for. */
export async function findSnippets(db: Db, items: ItemSummary[], search: Search, mask: (text: string) => string) {
  const terms = search.flat().filter(({ negated, pattern }) => !negated && pattern);
  const markers = terms.map(markerOf);
  const snippets: Snippet[][] = [];
  for (let start = 0; start < items.length; start += ITEMS_AT_ONCE) {
    const some = items.slice(start, start + ITEMS_AT_ONCE);
    const texts = await textsMatching(
      db,
      some.map(({ id }) => id),
      terms,
      MAX_SNIPPETS,
    );
    for await (const item of inTimeSlices(some)) {
      const its = texts.find(({ id }) => id === item.id);
      snippets.push(snippetsOf(item, its, markers, mask));
    }
  }
  return snippets;
}
