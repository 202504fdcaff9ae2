import { useState } from 'react';
import { numberText } from '../../../src/mail/out/compose/labels.ts';
import { isObject, own, type JsonObject } from '../../../src/model/json.ts';
import { Button } from '../ui/button.tsx';
import { Spinner } from '../ui/feedback.tsx';
import { formatCount, Time } from '../ui/format.tsx';
import { Facts } from '../ui/page.tsx';
import { useFieldsSchema, type Item } from './item.ts';
import './items.css';
import { PlainText } from './plain-text.tsx';
import { itemsOf, optionsOf, propertiesOf, schemaOf, type Schema } from './schema.ts';

const INITIAL_LIST_LENGTH = 50;
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });

interface ValueProps {
  value: unknown;
  /** The field's name, which tells an amount, whose digits are grouped, from an id. */
  name?: string;
  schema?: Schema;
}

function List({ values, name, schema }: { values: unknown[]; name: string; schema: Schema }) {
  const [isWhole, setWhole] = useState(values.length <= INITIAL_LIST_LENGTH);
  return (
    <>
      <ul className="value-list" data-nested={values.some((value) => typeof value === 'object')}>
        {(isWhole ? values : values.slice(0, INITIAL_LIST_LENGTH)).map((value, index) => (
          <li key={index}>
            <FieldValue {...{ value, name, schema }} />
          </li>
        ))}
      </ul>
      {!isWhole && <Button onClick={() => setWhole(true)}>Show all {formatCount(values.length)}</Button>}
    </>
  );
}

function Text({ text, schema: { part } }: { text: string; schema: Schema }) {
  const date = new Date(text);
  const iso = Number.isNaN(date.getTime()) ? undefined : date.toISOString();
  if (part.format === 'date' && iso?.slice(0, 10) === text) return <time dateTime={text}>{DAY.format(date)}</time>;
  return part.format === 'date-time' && iso ? <Time at={text} exact /> : <PlainText>{text}</PlainText>;
}

export function FieldValue({ value, name = '', schema = schemaOf() }: ValueProps) {
  const title = optionsOf(schema)?.find((option) => option.value === value)?.title;
  if (title) return <PlainText>{title}</PlainText>;
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (typeof value === 'number') return <span className="number">{numberText(value, name)}</span>;
  if (typeof value === 'string' && value.trim()) return <Text text={value} schema={schema} />;
  if (Array.isArray(value) && value.length > 0) return <List values={value} name={name} schema={itemsOf(schema)} />;
  if (!isObject(value) || Object.keys(value).length === 0) return <i className="muted">empty</i>;
  const given = propertiesOf(schema, Object.keys(value)).filter((one) => Object.hasOwn(value, one.name));
  return (
    <Facts
      of={given.map((one) => [
        one.label,
        <FieldValue key={one.name} value={own(value, one.name)} name={one.name} schema={one.schema} />,
      ])}
    />
  );
}

/** All of an item's fields. Their names are used if the schema with their labels cannot be loaded. */
export function ItemFields({ item }: { item: Pick<Item, 'id' | 'workflow' | 'fields'> }) {
  const { data, isPending } = useFieldsSchema(item);
  if (Object.keys(item.fields).length === 0) return null;
  return isPending ? <Spinner /> : <FieldValue value={item.fields as JsonObject} schema={schemaOf(data)} />;
}
