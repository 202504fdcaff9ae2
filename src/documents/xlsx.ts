/** The cells of an xlsx file as text, with dates in ISO 8601. Call it only in a confined process. */
export async function sheetsOf(bytes: Buffer): Promise<{ name: string; rows: string[][] }[]> {
  const { default: readXlsx } = await import('read-excel-file/node');
  const textOf = (cell: unknown) =>
    cell instanceof Date ? (cell.toJSON()?.replace('T00:00:00.000Z', '') ?? '') : String((cell as string | null) ?? '');
  return (await readXlsx(bytes)).map(({ sheet, data }) => ({ name: sheet, rows: data.map((row) => row.map(textOf)) }));
}
