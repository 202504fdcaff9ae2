/** The cells of an xlsx file as text, with dates in ISO 8601. Call it only in a confined process. */
export async function sheetsOf(bytes: Buffer): Promise<{ name: string; rows: string[][] }[]> {
  const { readXlsx } = await import('hucre/xlsx');
  function textOf(value: string | number | boolean | Date | null, format = ''): string {
    if (value instanceof Date) return value.toJSON()?.replace('T00:00:00.000Z', '') ?? '';
    // A code such as 0420 is often the number 420 in the format "0000".
    const isPadded = Number.isInteger(value) && Number(value) >= 0 && /^0+$/.test(format);
    return String(value ?? '').padStart(isPadded ? format.length : 0, '0');
  }
  return (await readXlsx(bytes, { readStyles: true })).sheets.map(({ name, rows, cells }) => ({
    name,
    rows: rows.map((row, y) => row.map((value, x) => textOf(value, cells?.get(`${y},${x}`)?.style?.numFmt))),
  }));
}
