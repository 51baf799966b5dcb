import { expect, test } from 'vitest';
import { formatsOf } from '../../../../../harness/commands/rehearse/report/formats.ts';
import { cluster, error, fleet, formats, loss, MARKUP, marked, notice, releases, upgrade, verbose } from './samples.ts';

test('cluster text stays text in a terminal, in JSON and in Markdown', async () => {
  const { read, messages } = await marked();
  expect(messages('warning')).toEqual([`WARN a/db ${MARKUP}`]);
  expect(read('r.txt')).toContain('$& \\x1b[2J \\u202e');
  expect(read('r.txt')).not.toMatch(/[^\P{Cc}\n]|\u202e|^\s*::/mu);
  expect(read('r.md')).toContain('@team');
  expect(read('r.md').replace(/^(`{3,})text\n.*?\n\1$/gms, '')).not.toMatch(/<img|@team|`{3}/);
});

test('Markdown fits a pull request comment, and says what it leaves out', () => {
  const clusters = Array.from({ length: 150 }, (_, i) => fleet(20, `c${i}`));
  const text = formatsOf(clusters, { hasColour: false }).markdown();
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/more parts: see the HTML report.\n$/);
});

const CLAIM = 'PersistentVolumeClaim/shop/db-';
const lastBlock = (...clusters) =>
  formats(...clusters)
    .text()
    .trimEnd()
    .split('\n\n')
    .at(-1)
    .split('\n');

test('a CI runner finds no command in any format', () => {
  const text = '##[error]x\n::error::y ##vso[task.z]';
  const field = { path: text, before: `a ${text}`, after: `b ${text}` };
  const hostile = cluster({
    name: '::error::n',
    findings: [loss(`${CLAIM}1`, { cause: [text], mend: text, repro: text }), notice('attention', text)],
    changes: [{ change: 'changed', kind: 'ConfigMap', name: 'c', migrations: [], fields: [field] }],
    groups: [{ change: 'changed', kind: 'ConfigMap', ...field, count: 1, objects: ['ConfigMap/c'] }],
  });
  for (const format of Object.values(formats(hostile, cluster()))) expect(format()).not.toMatch(/^\s*::e|##(vso)?\[/m);
});

test('the text ends with the verdict, the losses, and their mend once', () => {
  const findings = [1, 2].map((n) => loss(CLAIM + n, { mend: 'keep it', repro: 'my cases/1.case.yaml' }));
  const report = cluster({ findings: [...findings, notice('delete', `${CLAIM}1`, [`${CLAIM}1`])] });
  expect(lastBlock(report)).toEqual([
    'FAIL: 2 claims are lost',
    'Lost data (2)',
    `  • 2 PersistentVolumeClaims, such as: ${CLAIM}1 <- pruned by the upgrade of shop/app`,
    '      names: shop/db-1, shop/db-2',
    '      mend: keep it',
    "      reproduce it: seatrial run 'my cases/1.case.yaml'",
  ]);
  expect(formats(report).text()).not.toContain('Deleted');
});

test('Markdown shows failures and sums up the rest, and folds every detail', () => {
  const groups = [{ change: 'changed', kind: 'Secret', path: 'type', after: 'x', count: 1, objects: ['Secret/a/b'] }];
  const findings = [loss(`${CLAIM}1`), loss(`${CLAIM}2`), notice('delete', 'Secret/a/c', ['Secret/a/c'])];
  const text = formats(cluster({ findings, groups })).markdown();
  const unfolded = text.replace(/<details>.*?<\/details>/gs, '');
  expect(unfolded).toMatch(/Lost data.*names: shop\/db-1, shop\/db-2.*Deleted \(1\): Secret\/a\/c/s);
  for (const detail of ['+ type x', `${CLAIM}2 <- pruned`])
    expect([text.includes(detail), unfolded.includes(detail)]).toEqual([true, false]);
});

test('an accepted loss is a notice with its reason, and a gate still shows what closes it', () => {
  const accepted = { ...loss(`${CLAIM}1`, { accepted: 'only a cache', mend: 'keep it' }), severity: 'notice' };
  const text = (deletion) => verbose(cluster({ findings: [accepted, deletion('delete', 'x', [`${CLAIM}1`])] }));
  expect(text(notice)).toMatch(/Accepted \(1\)\n.*\n +accepted: only a cache\n\n.*\n\nPASS/);
  expect(text(error)).toContain('Deleted (1)');
});

test.each(['delete', 'stuck', 'orphan'])('%s shows its cause', (type) => {
  const report = cluster({ findings: [notice(type, 'it', ['Secret/a/b'], { cause: ['one', 'two'] })] });
  for (const format of ['text', 'markdown']) expect(formats(report)[format]()).toContain('it <- one <- two');
});

test('entries are grouped by reason, the rarest first', () => {
  const entry = (i, reason) => notice('attention', `t/db-${i}=${reason}`, releases(`t/db-${i}`));
  const findings = [
    ...Array.from({ length: 400 }, (_, i) => entry(i, 'version-null')),
    ...Array.from({ length: 60 }, (_, i) => entry(400 + i, `7.1.${i}->7.1.67`)),
    ...['gone', 'lost'].map((name) => notice('attention', `${name}: no such tenant`)),
    entry(999, 'values-not-a-map'),
  ];
  expect(formats(cluster({ findings })).text()).toContain(`Needs attention (463):
  • t/db-999=values-not-a-map
  • 2 entries: no such tenant  such as gone: no such tenant
  • 60 releases: 7.1.0->7.1.67, and 59 like it  (t/db-400, t/db-401 and 58 more)
  • 400 releases: version-null  (t/db-0, t/db-1 and 398 more)
`);
});

test.each([
  [{}, '– Attention not checked'],
  [{ attention: 'a/b' }, '0 Needs attention'],
  [{ attention: 'a/b', findings: [notice('attention', 'names nothing')] }, '1 Needs attention'],
  [{ findings: ['x', 'y'].map((text) => notice('attention', text, releases('a/b'))) }, '1 Needs attention (2 entries)'],
  [{ upgrade: upgrade() }, '0 Lost– Attention'],
  [{ upgrade: upgrade({ unrehearsed: releases('a/b') }) }, '– Attention'],
  [{ findings: [loss(`${CLAIM}1`)] }, '1 Lost'],
])('the first tile of %j is %s', (keys, tile) => {
  const [, tiles] = /<nav.*?>(.*)<\/nav>/.exec(formats(cluster(keys)).html());
  expect(tiles.replace(/<.*?>/g, '').slice(0, tile.length)).toBe(tile);
});

test('of many clusters, the failing one is named and nearest, and assumptions are stated once', () => {
  const all = Array.from({ length: 40 }, (_, i) =>
    cluster({ name: `c${i}`, controllers: ['flux'], findings: i === 17 ? [loss(`${CLAIM}1`)] : [] }),
  );
  expect(lastBlock(...all)).toEqual([
    'FAIL: c17: 1 claim is lost',
    'Lost data (1)',
    `  • ${CLAIM}1 <- pruned by the upgrade of shop/app`,
    'FAIL: 40 clusters: 39 pass, 1 fail (c17); 1 claim is lost',
  ]);
  const { text, markdown, html, json } = formats(...all);
  expect(markdown()).toContain('1 fail (`c17`)');
  expect(/<h2><bdi>(\w+)/.exec(html())[1]).toBe('c17');
  for (const format of [text, markdown, html, json]) {
    expect(format().split('are assumed to become ready')).toHaveLength(2);
    expect(format().split('of the releases was not rehearsed')).toHaveLength(2);
  }
  expect(formats(cluster({ controllers: [], upgrade: upgrade() })).text()).not.toMatch(/assumed|not rehearsed/);
});

test('of two failing clusters, the one that loses data comes first', () => {
  const broken = cluster({ name: 'a', findings: [error('render', 'x', releases('a/x'))] });
  const { markdown, html } = formats(broken, cluster({ name: 'b', findings: [loss(`${CLAIM}1`)] }));
  expect(markdown()).toContain('2 fail (`b`, `a`)');
  expect(/<h2><bdi>(\w+)/.exec(html())[1]).toBe('b');
});

test('releases are counted apart from other objects, with those that Flux upgrades', () => {
  const change = (kind, name, rest) => ({
    change: 'changed',
    kind,
    namespace: 'a',
    name,
    migrations: [],
    fields: [],
    ...rest,
  });
  const report = cluster({
    releases: 4,
    changes: [
      change('HelmRelease', 'edited'),
      change('HelmRelease', 'gone', { change: 'deleted' }),
      change('StatefulSet', 'db', { release: 'HelmRelease/a/bumped', fields: [{ path: 'spec.replicas' }] }),
    ],
    unchanged: releases('a/bumped', 'a/same'),
    upgrade: upgrade({ upgraded: releases('a/bumped') }),
  });
  const { text, json } = formats(report);
  expect(text()).toContain('4 releases: 2 changed (1 upgraded by Flux), 1 deleted; 1 other object changed\n');
  expect(verbose(report)).toContain('• a/bumped: ~ StatefulSet/a/db\n');
  expect(JSON.parse(json()).summary).toMatchObject({ releases: 4, releasesChanged: 2, changed: 2, deleted: 1 });
});
