import { csvOf } from '../../src/documents/table-file.ts';
import { isoDate } from '../../src/runtime/spreadsheet.ts';
import { readUsers } from '../../src/people/users-csv.ts';
import { pdf, xlsx } from '../documents/sample-files.ts';

const read = (csv: string) => readUsers(csv, undefined);
const faults = (csv: string) => read(csv).faults.map(({ line, message }) => `${line}: ${message}`);

test.each([
  ['commas', 'email,name,roles\nann@example.com,Ann Bäck,"a, b"\n'],
  ['a BOM and CRLF', '\uFEFF"email",name,roles\r\nann@example.com,Ann Bäck,a;b\r\n'],
  ['semicolons', 'sep=;\nE-Mail;Full name;ROLE\nANN@example.com;Ann Bäck;a,b'],
  ['tabs', 'Email Address\tManager notes\tName\tRoles\rann@example.com\t\tAnn Bäck\ta|b\r'],
  [
    'a title and empty rows',
    'Email;;\nStaff, "all" of them\n;;\nEmail;Name;Roles\n\nann@example.com;Ann Bäck;"a\nb"\n;;\n',
  ],
  ['a wrapped name', 'email,name,roles\nann@example.com,"Ann\u00a0\nBäck",a;b'],
  ['padding', ' email , name , roles ,,\n ann@example.com , Ann Bäck , "a, b",,'],
  ['a name in two parts', 'Surname,first_name,mail,roles\nBäck,Ann,ann@example.com,a;b'],
])('%s', (_name, csv) => {
  const { lines, faults } = read(csv);
  expect(faults).toEqual([]);
  expect(lines).toMatchObject([{ email: 'ann@example.com', given: { name: 'Ann Bäck', roles: ['a', 'b'] } }]);
});

test('an empty first cell between tabs shifts nothing', () => {
  expect(read('name\temail\n\tann@example.com').lines).toMatchObject([
    { email: 'ann@example.com', given: { name: '' } },
  ]);
});

test('only columns that ask for it become properties, and their values stay text', () => {
  const { lines, warnings } = read('email,Salary,Manger,properties.costCentre\nann@example.com,1,x,007');
  expect(lines[0].given).toEqual({ properties: { costCentre: '007' } });
  expect(warnings).toEqual([expect.stringContaining('"manager"?'), expect.stringContaining('"properties.Salary"')]);
});

test('every fault is named with its line, value and fix', () => {
  expect(
    faults(
      'Staff\r\nemail,name,Active,Delegate until\r\na@x.example,"A\r\nB"\r\nbob,,maybe,01/02/2031\r\n,Cy\r\nd@x.example,,,,more',
    ),
  ).toEqual([
    '5: email "bob" is no mail address; write it like ann@example.com.',
    '5: Active "maybe" is neither yes nor no; write one of those.',
    expect.stringMatching(/^5: Delegate until "01\/02\/2031" could be 2031-02-01 or 2031-01-02; .*--dates dmy/),
    '6: There is no email; add it, or remove the line.',
    expect.stringMatching(/^7: The cell "more" is past the last column/),
  ]);
});

test.each([
  ['', /header row/],
  ['name\nAnn', /header row/],
  ['email,Mail\n', /line 1: The columns "email" and "Mail"/],
  ['email,name\nann@example.com,"Ann\nbob@example.com,Bob', /Quote Not Closed/],
])('%j is refused whole', (csv, message) => expect(() => read(csv)).toThrow(message));

test.each([
  ['2031-03-04', undefined, '2031-03-04'],
  ['2031-03-04 00:00:00', undefined, '2031-03-04'],
  ['2031-03-04 09:30', undefined, '2031-03-04T09:30'],
  ['2031/3/4', undefined, '2031-03-04'],
  ['4-Mar-2031', undefined, '2031-03-04'],
  ['March 4, 2031', undefined, '2031-03-04'],
  ['25.03.2031', undefined, '2031-03-25'],
  ['3/3/2031', undefined, '2031-03-03'],
  ['03/04/2031', 'dmy', '2031-04-03'],
  ['03/04/2031', 'mdy', '2031-03-04'],
] as const)('the date %s in order %s is %s', (cell, order, iso) => expect(isoDate(cell, order)).toBe(iso));

test.each(['31/02/2031', '3/25/2031', '03/04/31', '47911', 'soon'])('%s is no date in dmy order', (cell) => {
  expect(() => isoDate(cell, 'dmy')).toThrow(/write it like 2027-03-31/);
});

test.each([
  [
    'Google Workspace',
    'First Name [Required],Last Name [Required],Email Address [Required],Password [Required],Status [READ ONLY],' +
      'Recovery Email,Manager Email,New Status [UPLOAD ONLY]\nAnn,Bäck,ann@example.com,****,Suspended,ann@home.example,,',
  ],
  [
    'Entra ID',
    'userPrincipalName,displayName,surname,mail,givenName,userType,accountEnabled\n' +
      'a.b@example.onmicrosoft.com,Ann Bäck,Bäck,ann@example.com,Ann,Member,False',
  ],
  ['Microsoft 365', 'Block credential,Display name,User principal name,Licenses\nTrue,Ann Bäck,ann@example.com,E3'],
  [
    "Entra ID's template",
    'version:v1.0\nName [displayName] Required,User name [userPrincipalName] Required,' +
      'Block sign in (Yes/No) [accountEnabled] Required\nAnn Bäck,ann@example.com,Yes',
  ],
])('an export of %s is taken as it comes', (_name, csv) => {
  const { lines, faults, warnings } = read(csv);
  expect([faults, warnings.length < 2]).toEqual([[], true]);
  expect(lines).toMatchObject([{ email: 'ann@example.com', given: { name: 'Ann Bäck', active: false } }]);
});

test('a workbook, UTF-16 and Windows-1252 give what UTF-8 does, and any other file is named', async () => {
  const csv = 'email,name\nann@example.com,Ann Bäck\n';
  const workbook = xlsx(['email', 'name'], ['ann@example.com', 'Ann Bäck']);
  for (const file of [workbook, Buffer.from(`\ufeff${csv}`, 'utf16le'), Buffer.from(csv, 'latin1')]) {
    expect(await csvOf(file)).toBe(csv);
  }
  await expect(csvOf(pdf('Staff'))).rejects.toThrow('neither CSV nor XLSX');
});
