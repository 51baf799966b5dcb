import { project } from '../../../project.ts';
import { crd, object, release } from './objects.ts';

export const DATABASES = crd('example.com', 'Database');

/** What the pairs make in their own namespace, and whose uid is noted. Their other objects are named after it. */
const TYPES = 'configmaps,secrets,pvc,deployments,statefulsets,databases';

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
  const shared = ['set -e', setup, `kubectl -n NS get ${TYPES} -o json >"$OUT/before.json"`, migration];
  const files = [
    ...chart('old', '1.0.0'),
    ...chart('new', '2.0.0'),
    ...crds.map((each, i) => [`new/app/crds/${i}.yaml`, each]),
    ['state.json', { apiVersion: 'v1', kind: 'List', items: state }],
    ['seatrial.yaml', { state: 'state.json', complete: true, timeout: 170, charts: { old: 'old', new: 'new' } }],
    ['fake.sh', [...shared, edit].join('\n')],
    ['real.sh', ['set -e', '. "$STAND_IN"', before, ...shared, 'set +e', steps, 'true'].join('\n')],
  ];
  const text = (content) => (typeof content === 'string' ? content : JSON.stringify(content, null, 1));
  return Object.fromEntries(files.map(([name, content]) => [name, text(content).replace(/\bNS\b/g, namespace)]));
}

export async function rehearse(version, context) {
  const { seatrial, read, folder } = project(filesOf(version), context);
  const flags = ['--save-state=after.json', `--env=OUT=${folder}`, '-F', 'json'];
  const { stdout, stderr, exitCode } = await seatrial(['rehearse', ...flags, '--', 'bash', `${folder}/fake.sh`]);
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
