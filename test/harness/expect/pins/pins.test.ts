import { expect, test } from 'vitest';
import { project } from '../../../project.ts';

const FILES = {
  'values.yaml':
    'tag: 1.10\nblank:\nnothing: null\ntags:\n  web: 1.10\n  db: "2.0"\nsame: &v {a: 1.10}\nmerged: {<<: *v}\n',
  'list.json': '{"images": [\n{"name": "db", "tag": "2.0"},\n{"name": "web", "tag": "1.10"}\n]}',
  'mirror.yaml': '- r.example/web:1.10\n---\n- r.example/db:2.0\n',
  'windows.env': '\uFEFFTAG=1.10\r\nOLD=1.1\r\n',
  'compose.yaml': 'web: web:${WEB_TAG:-1.10}\nwrong: ${DB_TAG:-1.10}\nright: ${WEB_TAG:-1.10}\n',
  'odd.txt': '__proto__=1.10\nweb=1.10\ndb=2.0\n',
  'old-mac.yaml': 'web: 1.10\rdb: 2.0\r---\r',
  'steps/9': 'stamp 1.1\n',
  'steps/10': 'stamp 1.10\n',
  'broken.yaml': 'a: 1\nb: [\n',
  'twice.yaml': 'tag: 1.10\ntag: 1.10\n',
  'comma.json': '{"tag": "1.10",}',
};
const TAG = { file: 'values.yaml', path: '$.tag' };
const TAGS = { file: 'values.yaml', path: '$.tags' };
const LIST = { file: 'list.json', path: '$.images[*]', key: '$.name' };
const ODD = { file: 'odd.txt', match: '^(?<key>\\w+)=(?<value>.*)' };

async function run(cases, defaults = {}) {
  const named = cases.map((each, i) => ({ name: `case ${i}`, ...each }));
  return project({ ...FILES, 'a.case.yaml': { ...defaults, cases: named } }).seatrial(['run', '.'], { all: true });
}

test('sides that agree pass, whatever the defaults of the file', async () => {
  const agreeing = [
    [TAG, { file: 'windows.env', match: '^TAG=(.*)$' }],
    [TAG, { file: 'values.yaml', path: '$.merged.a' }],
    [TAG, { file: 'steps/[0-9]*', last: true, match: 'stamp (.*)' }],
    [TAG, { file: 'compose.yaml', variable: 'WEB_TAG' }],
    [TAG, { file: 'compose.yaml', path: '$.web', match: '^web:(.*)', variable: 'WEB_TAG' }],
    [TAGS, { ...LIST, value: '$.tag' }, { file: 'mirror.yaml', path: '$[*]', match: '/(?<key>\\w+):(?<value>.*)' }],
    [TAGS, LIST],
    [TAGS, { file: 'old-mac.yaml', path: '$' }],
    [{ ...TAGS, subset: true }, ODD],
  ];
  const { exitCode, all } = await run(
    agreeing.map((pins) => ({ pins })),
    { script: 'none', expect: { exit: 3 } },
  );
  expect({ exitCode, all }).toMatchObject({ exitCode: 0 });
});

test.each([
  [
    [TAG, { file: 'windows.env', match: 'OLD=(.*)' }],
    ['values.yaml:1: "1.10"', 'windows.env:2: "1.1"'],
  ],
  [[TAG, { file: 'steps/*', match: 'stamp (.*)' }], ['steps/9:1: "1.1"']],
  [
    [TAG, TAGS],
    ['disagree on db', 'values.yaml:6: "2.0"'],
  ],
  [
    [TAGS, ODD],
    ['disagree on __proto__', 'odd.txt:1: "1.10"', 'values.yaml: missing'],
  ],
  [[TAGS, { ...ODD, subset: true }], ['disagree on __proto__']],
  [[TAG, { ...TAG, path: '$.gone' }], ['values.yaml: nothing matches $.gone']],
  [
    [
      { ...TAG, path: '$.blank' },
      { ...TAG, path: '$.nothing' },
    ],
    ['values.yaml:2: the value is empty', 'values.yaml:3: the value is empty'],
  ],
  [
    [TAG, { file: 'compose.yaml', path: '$.wrong', variable: 'WEB_TAG' }],
    ['compose.yaml:2: "${DB_TAG:-1.10}" is no ${WEB_TAG:-…} slot'],
  ],
  [
    [TAG, { file: 'mirror.yaml', path: '$[*]', match: 'web:(.*)' }],
    ['mirror.yaml:3: "r.example/db:2.0" does not match'],
  ],
  [[TAGS, { ...LIST, value: '$.version' }], ['list.json:2: $.version matches nothing']],
  [[TAG, { file: 'list.json', path: '$.images' }], ['a list or a map']],
  [[TAG, { ...TAG, path: "$['tag']" }], ['cannot fail: two sides read the same place']],
  [
    [
      { file: 'list.json', path: '$.images[1].name' },
      { file: 'list.json', match: '"(web)"' },
    ],
    ['cannot fail: two sides read the same place'],
  ],
  [[TAG, LIST], ['cannot fail: no other side has values']],
  [
    [
      { ...TAGS, subset: true },
      { ...ODD, subset: true },
    ],
    ['cannot fail: a subset needs'],
  ],
  [
    [
      { ...TAG, file: 'broken.yaml' },
      { ...TAG, file: 'twice.yaml' },
      { ...TAG, file: 'comma.json' },
      { ...TAG, file: 'gone' },
      { ...TAG, file: 'x*' },
    ],
    ['broken.yaml:3: ', 'twice.yaml:2: ', 'comma.json: ', 'gone: no such file', 'x*: no file matches'],
  ],
])('%j fails', async (pins, phrases) => {
  const { exitCode, all } = await run([{ pins }]);
  for (const phrase of phrases) expect(all).toContain(phrase);
  expect(exitCode).toBe(1);
});

test('a pins case refuses what only a script could meet', async () => {
  const { exitCode, all } = await run([{ pins: [TAG, TAGS], expect: { exit: 1 } }]);
  expect(all).toContain('takes no expect');
  expect(exitCode).toBe(2);
});

test('a red proof must make the pins disagree, not break their file', async () => {
  const proof = (text) => [
    {
      pins: [TAGS, { ...LIST, value: '$.tag' }],
      red: [{ name: 'p', file: 'list.json', replace: '"2.0"', with: text }],
    },
  ];
  expect((await run(proof('"2.1"'))).exitCode).toBe(0);
  expect((await run(proof('"2.1'))).all).toContain('cannot be judged');
});

test('a misspelt value group is refused, since only the keys would be compared', async () => {
  const { all } = await run([{ pins: [TAGS, { ...ODD, match: '^(?<key>\\w+)=(?<vaule>.*)' }] }]);
  expect(all).toContain('has a named group that is never compared');
});
