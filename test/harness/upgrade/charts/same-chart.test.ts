import { expect, test } from 'vitest';
import { LoadedChart } from '../../../../fakes/helm/engine/loaded-chart.ts';
import { isSameChart } from '../../../../harness/upgrade/charts/same-chart.ts';

const METADATA = { apiVersion: 'v2', name: 'x', version: '1.0.0', appVersion: 'v7' };
const TEMPLATE = '{{ (.Files.Glob "conf/*").AsConfig }}';
const FILES = { 'templates/a.yaml': TEMPLATE, 'values.yaml': 'size: 1', 'conf/a': 'one' };
const stored = (name) => ({ name, data: Buffer.from(FILES[name]).toString('base64') });
const LAST = {
  chart: {
    metadata: { ...METADATA, version: '1.0.0+abc' },
    templates: [stored('templates/a.yaml')],
    files: [stored('conf/a')],
    values: { size: 1 },
  },
};

test.each([
  ['nothing', {}, {}, true],
  ['a comment in its values', { 'values.yaml': 'size: 1 # GiB' }, {}, true],
  ['a default value', { 'values.yaml': 'size: 2' }, {}, false],
  ['its appVersion', {}, { appVersion: 'v6' }, false],
  ['a template', { 'templates/a.yaml': `${TEMPLATE}\n` }, {}, false],
  ['a file', { 'conf/a': 'two' }, {}, false],
  ['a new file', { 'conf/b': 'two' }, {}, false],
  ['a new CRD', { 'crds/a.yaml': '{}' }, {}, false],
  ['a schema', { 'values.schema.json': '{}' }, {}, false],
])('a chart that differs from the one in the Secret by %s', (_, files, metadata, isSame) => {
  const bytes = Object.entries({ ...FILES, ...files }).map(([name, text]) => [name, Buffer.from(text)]);
  const chart = { ...METADATA, metadata: { ...METADATA, ...metadata }, loaded: new LoadedChart(new Map(bytes), '') };
  expect(isSameChart(chart, undefined, LAST)).toBe(isSame);
});
