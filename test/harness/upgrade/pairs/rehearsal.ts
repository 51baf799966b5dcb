import { project } from '../../../project.ts';
import { crd, object, release } from './objects.ts';

export const DATABASES = crd('example.com', 'Database');

/** Those whose uids are noted before the migration. */
const TYPES = 'configmaps,secrets,pvc,deployments,statefulsets,databases,namespaces,crds';

/** Writes the charts and scripts of one version of a pair. */
export function filesOf({ namespace, releases, crds = [], ...version }) {
  const chart = (side, number) =>
    Object.entries(version[side]).flatMap(([name, objects]) => [
      [`${side}/${name}/Chart.yaml`, { apiVersion: 'v2', name, version: number }],
      ...objects.map((each, i) => [`${side}/${name}/templates/${i}.yaml`, each]),
    ]);
  const state = [
    object('v1', 'Namespace', 'NS'),
    DATABASES,
    ...Object.entries(releases).map((each) => release(...each)),
  ];
  const { setup = '', migration = '', edit = '', before, steps } = version;
  const note = `kubectl -n NS get ${TYPES} -o json --show-managed-fields >"$OUT/before.json"`;
  const script = (...lines) => ['#!/usr/bin/env bash', 'set -e', ...lines].join('\n');
  const files = [
    ...chart('old', '1.0.0'),
    ...chart('new', '2.0.0'),
    ...crds.map((each, i) => [`new/app/crds/${i}.yaml`, each]),
    ['state.json', { apiVersion: 'v1', kind: 'List', items: state }],
    ['migrations/1', script(setup, note)],
    ['migrations/2', script(migration, edit)],
    ['real.sh', script('. "$STAND_IN"', before, setup, note, migration, 'set +e', steps, 'true')],
  ];
  const text = (content) => (typeof content === 'string' ? content : JSON.stringify(content, null, 1));
  return Object.fromEntries(files.map(([name, content]) => [name, text(content).replace(/\bNS\b/g, namespace)]));
}

/** `installed` are objects from a real cluster, which take the place of the old charts. */
export async function rehearse(version, context, installed) {
  const { seatrial, read, write, folder } = project(filesOf(version), context);
  write('installed.json', {
    apiVersion: 'v1',
    kind: 'List',
    items: installed?.filter(({ metadata }) => metadata.namespace) ?? [],
  });
  write('seatrial.yaml', {
    ...{ state: ['state.json', 'installed.json'], complete: true, migrations: 'migrations' },
    ...{ charts: { old: installed ? undefined : 'old', new: 'new' }, env: { OUT: folder }, timeout: 170 },
  });
  const { stdout, stderr, exitCode } = await seatrial([
    'rehearse',
    '--from=1',
    '--no-bisect',
    '--save-state=after.json',
    '-F',
    'json',
  ]);
  context.expect(stderr).toBe('');
  const [report] = JSON.parse(stdout).clusters;
  const failed = report.upgrade?.failed.map((name) => name.split('/').at(-1));
  const [before, after] = ['before.json', 'after.json'].map((name) => JSON.parse(read(name)).items);
  return { exitCode, report, failed, before, after };
}

/** A faulty version has just the findings that it names, and a mended one passes. */
export function checkFindings({ namespace, loses, fails, says = '' }, { report, exitCode }, { expect }) {
  const general = JSON.parse(JSON.stringify(report.findings).replaceAll(namespace, 'NS'));
  const found = general
    .filter(({ severity }) => severity !== 'notice')
    .map((finding) => ({ ...finding, origin: finding.cause?.at(-1) }))
    .sort((a, b) => a.type.localeCompare(b.type));
  const matching = (pattern) => expect.stringMatching(pattern);
  const wanted = [
    loses && {
      ...{ type: 'data-loss', objects: [loses[0]], origin: matching(loses[1]), mend: matching(loses[2]) },
      message: expect.stringContaining(says),
    },
    fails && { type: 'upgrade-fails', objects: [`HelmRelease/NS/${fails[0]}`], message: matching(fails[1]) },
  ].filter(Boolean);
  expect.soft(found).toEqual(wanted.map((each) => expect.objectContaining(each)));
  expect.soft([report.verdict, exitCode]).toEqual(wanted.length > 0 ? ['fail', 1] : ['pass', 0]);
}
