import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { rehearsalIn } from '../../harness/upgrade/in-process.ts';
import { repository } from '../../harness/upgrade/pull-request.ts';
import { project } from '../../project.ts';
import { DIFFERENCES } from './differences.ts';
import { endOf, outcomeOf } from './outcome.ts';
import { recordingOf } from './recordings.ts';
import { deployment, object, withMetadata } from './scenarios/objects.ts';
import { digestOf, filesOf } from './scenarios/scenarios.ts';

const NAMESPACE = 'store-front';

/** What the recorder's cluster has: a claim of any class is bound, and the controller's image says which version it is. */
const STATE = [
  ...['first', 'other'].map((name) =>
    object('storage.k8s.io/v1', 'StorageClass', name, { provisioner: 'example.com/disk' }),
  ),
  withMetadata(
    deployment({ replicas: 0, pod: { containers: [{ name: 'manager', image: 'kustomize-controller:v1.9.4' }] } }),
    {
      ...{ name: 'kustomize-controller', namespace: 'flux-system' },
    },
  ),
];

const failuresOf = ({ kustomizations, releases }) =>
  [...Object.values(kustomizations).map(({ ready }) => ready), ...Object.values(releases)].filter((ready) =>
    ready?.startsWith('False'),
  ).length;

/** The ends that lose most claims, and of those the ones in which most fails. */
function worstOf(ends) {
  const compare = (a, b) => b.lostClaims - a.lostClaims || failuresOf(b) - failuresOf(a);
  return ends.filter((end) => ends.every((other) => compare(end, other) <= 0));
}

/** Rehearses a scenario. Its worst end must be a worst recorded one, unless it is a known difference, and then it must not. */
export async function replay(scenario) {
  const recording = recordingOf(scenario);
  expect(digestOf(scenario), 'the scenario has changed, so record it again').toBe(recording?.digest);

  const real = worstOf(Object.values(recording.ends));
  const rehearsal = rehearse(scenario);
  // A mistake in the files stops a rehearsal before it begins, so there is no end to compare.
  if (scenario.mistake) {
    expect(JSON.stringify(real[0].kustomizations)).toMatch(/False (Build|Artifact)Failed/);
    return expect(rehearsal).rejects.toThrow(scenario.mistake);
  }
  const { ends, report } = await rehearsal;
  const serious = report.findings.filter(({ severity }) => severity !== 'notice');
  const said = [
    ...real[0].messages.map((text) => `Flux: ${text}`),
    ...serious.map((each) => `${each.type}: ${each.message}`),
  ].join('\n');

  const [own, wanted] = [outcomeOf(worstOf(ends)[0]), real.map(outcomeOf)];
  if (Object.values(DIFFERENCES).flat().includes(scenario.title))
    expect(wanted, 'it agrees now, so take it out of differences.ts').not.toContainEqual(own);
  else expect(own, said).toEqual(wanted.find((each) => isDeepStrictEqual(each, own)) ?? wanted[0]);

  const isClaim = (name) => name.startsWith('PersistentVolumeClaim/');
  const verdict = {
    loses: serious.some(({ type, objects }) => type === 'data-loss' && objects.some(isClaim)),
    fails: serious.some(({ type }) => type !== 'data-loss'),
  };
  expect(verdict, said).toEqual({
    loses: real[0].lostClaims > 0,
    fails: scenario.blocksPods ?? failuresOf(real[0]) > 0,
  });
}

/** Gives the end of each schedule that the rehearsal has tried. */
async function rehearse(scenario) {
  const files = Object.entries(filesOf(scenario)).map(([name, text]) => [name, text.replace(/\bNS\b/g, NAMESPACE)]);
  const under = (side) =>
    files.flatMap(([name, text]) => (name.startsWith(`${side}/`) ? [[name.slice(side.length + 1), text]] : []));
  const removed = under('old').map(([name]) => [name.split('/')[0], null]);
  const { folder, write } = repository(Object.fromEntries(under('old')), Object.fromEntries(removed));
  for (const [name, text] of under('new')) write(name, text);

  const charts = scenario.charts && project(Object.fromEntries(under('charts'))).folder;
  if (scenario.migration)
    write('migrations/0', `#!/usr/bin/env bash\nset -e\n${Object.fromEntries(files)['migration.sh']}\n`);
  write('state.json', { items: STATE });
  write('seatrial.yaml', {
    ...{ fleet: 'cluster', state: ['state.json'], offline: true, migrations: scenario.migration && 'migrations' },
    ...{ charts: { base: 'main', old: charts, new: charts }, timeout: 170 },
  });
  const { report, timeline } = await rehearsalIn(folder);
  const upgrade = timeline.attempts.at(-1);
  const schedules = [upgrade, ...upgrade.alternatives.filter(({ cures }) => !cures)];
  const start = timeline.attempts[0].whole.before;
  return { report, ends: schedules.map(({ whole }) => endOf(start, whole.after, NAMESPACE)) };
}
