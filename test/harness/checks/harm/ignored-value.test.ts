import { expect, test } from 'vitest';
import { toSecret } from '../../../../fakes/helm/engine/release.ts';
import { needs } from '../../../needs.ts';
import { chart, hr } from '../../upgrade/charts.ts';
import { upgraded } from '../../upgrade/in-process.ts';

const settings = (data, name = '{{ .Release.Name }}') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  labels: {chart: app-{{ .Chart.Version }} }\ndata:\n  ${data.join('\n  ')}\n`.replace(
    '}}}',
    '}} }',
  );
const side = (folder, version, template, defaults) =>
  chart(
    folder,
    { all: Array.isArray(template) ? settings(template) : template },
    { version, 'values.yaml': JSON.stringify(defaults) },
  );
const charts = (old, oldDefaults, next, nextDefaults) => ({
  ...side('old/app', '1.0.0', old, oldDefaults),
  ...side('new/app', '2.0.0', next, nextDefaults),
});
const notes = ({ findings }) => findings.map(({ message }) => message).filter((text) => text.includes('ignores'));

const OLD = [['guests: {{ .Values.guests }}', 'size: "{{ .Values.size }}"'], { guests: 'allow', size: 1 }];
const MOVED = charts(...OLD, ['guests: {{ .Values.access.guests }}', 'size: "{{ .Values.size }}"'], {
  access: { guests: 'allow' },
  size: 1,
});

needs('helm')('ignored-value', () => {
  test('fails on a value that has moved, and its mend moves it without spelling it', async () => {
    const state = [hr('app', {}, { guests: 'deny', size: 2, junk: 1 })];
    const { found, findings } = await upgraded(MOVED, state);
    expect(found).toEqual([
      "ignored-value HelmRelease/a/app the new chart ignores the value guests (the ConfigMap's guests changes)",
    ]);
    expect(findings[0].mend).not.toContain('deny');
    const mended = await upgraded(MOVED, state, { migration: findings[0].mend });
    expect([mended.found, notes(mended), mended.upgrade.upgraded]).toEqual([[], [], ['HelmRelease/a/app']]);
  });

  test.each(['db', 'store'])('finds the new key of a value in a subchart that is called %s', async (alias) => {
    const umbrella = (folder, version, line, defaults) => ({
      ...chart(folder, {}, { version, more: `dependencies: [{name: db, version: ${version}, alias: ${alias}}]` }),
      ...side(`${folder}/charts/db`, version, [line], defaults),
    });
    const files = {
      ...umbrella('old/app', '1.0.0', 'guests: {{ .Values.guests }}', { guests: 'allow' }),
      ...umbrella('new/app', '2.0.0', 'guests: {{ .Values.access.guests }}', { access: { guests: 'allow' } }),
    };
    const { findings } = await upgraded(files, [hr('app', {}, { [alias]: { guests: 'deny' } })]);
    expect(findings.find(({ type }) => type === 'ignored-value').mend).toContain(`/spec/values/${alias}/access/guests`);
  });

  test.each(['deny', 'ask'])('gives a note if the new key is set too, to %s', async (guests) => {
    const report = await upgraded(MOVED, [hr('app', {}, { guests: 'deny', access: { guests } })]);
    expect([report.found, notes(report)]).toEqual([
      [],
      ['the new chart ignores the value guests, which can be removed'],
    ]);
  });

  test('finds the new key of a value whose switch has moved too', async () => {
    const side = (key) => [
      [`{{- if .Values.${key}.enabled }}`, 'a: b', 'c: d', `size: "{{ .Values.${key}.size }}"`, '{{- end }}', 'e: f'],
      { [key]: { enabled: false, size: 1 } },
    ];
    const { findings } = await upgraded(charts(...side('disk'), ...side('storage')), [
      hr('app', {}, { disk: { enabled: true, size: 2 } }),
    ]);
    expect(findings.find(({ type }) => type === 'ignored-value').mend).toContain('/spec/values/storage/size');
  });

  test('finds by halving a key that values.yaml still has, among random output and checksums', async () => {
    const noise = ['token: {{ randAlphaNum 20 }}', 'at: "{{ now }}"'];
    const annotated = (data) =>
      settings([...noise, ...data]).replace(
        '  labels',
        '  annotations: {sum: "{{ toJson .Values | sha256sum }}"}\n  labels',
      );
    const files = charts(annotated(OLD[0]), OLD[1], annotated(['guests: allow', OLD[0][1]]), OLD[1]);
    const { found } = await upgraded(files, [hr('app', {}, { guests: 'deny', size: 2 })]);
    expect(found).toEqual([expect.stringContaining('ignores the value guests (')]);
  });

  test.each([
    ['equals the new default', ['visitors: {{ .Values.guests }}'], { guests: 'deny' }],
    ['equals a default in the template', ['visitors: {{ .Values.guests | default "deny" }}'], {}],
    ['yields to a lookup', ['visitors: {{ (lookup "v1" "ConfigMap" "a" "app").kind | default .Values.guests }}'], {}],
  ])('passes a value that %s', async (_, template, defaults) => {
    const report = await upgraded(charts(...OLD, template, defaults), [hr('app', {}, { guests: 'deny' })]);
    expect([report.found, notes(report), report.upgrade.upgraded.length]).toEqual([[], [], 1]);
  });

  test('passes a switch that is now always on, though its object changes a little', async () => {
    const old = `{{ if .Values.enabled }}\n${settings(['a: one'])}{{ end }}`;
    const report = await upgraded(charts(old, { enabled: false }, ['a: two'], {}), [hr('app', {}, { enabled: true })]);
    expect([report.found, notes(report).length]).toEqual([[], 1]);
  });

  test('fails on a switch that had kept an object out', async () => {
    const old = `{{ if .Values.enabled }}\n${settings(['a: one'])}{{ end }}`;
    const { found } = await upgraded(charts(old, { enabled: true }, ['a: one'], {}), [
      hr('app', {}, { enabled: false }),
    ]);
    expect(found).toEqual([expect.stringContaining('ignores the value enabled')]);
  });

  test('passes a value whose part a migration switches off', async () => {
    const part = [[`{{ if .Values.on }}port: "{{ .Values.port }}"{{ end }}`, 'a: b'], { port: 1 }];
    const migration = `kubectl patch hr app -n a --type=merge -p '{"spec":{"values":{"on":null}}}'`;
    const report = await upgraded(charts(...part, ...part), [hr('app', {}, { on: true, port: 2 })], { migration });
    expect([report.found, notes(report), report.upgrade.upgraded.length]).toEqual([[], [], 1]);
  });

  test('is a doubt if the state has the helm Secret, and there is no old chart', async () => {
    const manifest = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata: {guests: deny, size: "1"}';
    const stored = { name: 'app', namespace: 'a', version: 1, info: { status: 'deployed' }, labels: {}, manifest };
    const secret = toSecret({
      ...stored,
      chart: { metadata: { name: 'app', version: '1.0.0' } },
      config: { guests: 'deny' },
    });
    const { found } = await upgraded(MOVED, [hr('app', {}, { guests: 'deny' }), secret], { charts: { new: 'new' } });
    expect(found).toEqual([
      expect.stringMatching(/^inconclusive .* ignores the value guests, and no render of the old/),
    ]);
  });

  test('is found in a release that fails to upgrade', async () => {
    const files = { ...MOVED, 'new/app/templates/bad.yaml': settings(['a: b'], 'Not_A_Name') };
    const { found } = await upgraded(files, [hr('app', {}, { guests: 'deny' })]);
    expect(found.map((line) => line.split(' ')[0]).sort()).toEqual(['ignored-value', 'upgrade-fails']);
  });

  test('costs no render if only versions change, and a fleet shares one search', async () => {
    const fleet = (size) =>
      Array.from({ length: size }, (_, i) => ({ ...hr(`app${i}`, {}, { guests: `only${i}` }), chart: 'app' }));
    const extra = async (files, size) => {
      const { render, findings } = await upgraded(files, fleet(size));
      return [render.renders - 2 * size, findings.filter(({ type }) => type === 'ignored-value').length];
    };
    expect(await extra(charts(...OLD, ...OLD), 1)).toEqual([0, 0]);
    const [renders] = await extra(MOVED, 1);
    expect(await extra(MOVED, 3)).toEqual([renders, 3]);
  });
});
