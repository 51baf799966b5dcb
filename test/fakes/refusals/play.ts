import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../../harness/attempt/attempt.ts';
import { withTrial } from '../../../harness/attempt/trial.ts';
import { fakeBackend } from '../../../harness/backends/fake/backend.ts';
import { compareClusters } from '../../../harness/objects/compare.ts';
import { normalise } from '../../conformance/normalise.ts';
import { project } from '../../project.ts';
import { FILES, stateOf } from './fixtures.ts';

export const recordingOf = ({ name }) => path.join(import.meta.dirname, 'recorded', `${name}.jsonl`);

export function recorded(set) {
  return fs
    .readFileSync(recordingOf(set), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Runs a set's steps as one script, and gives what each printed and changed. */
export async function play(backend, { steps, helmVersion }) {
  const { folder, read } = project(FILES);
  const spaces = steps.map((_, i) => `n${i}x`);
  const lines = steps.map(
    ({ run }, i) => `${run.replaceAll('@', spaces[i])} -n ${spaces[i]} >${i}.out 2>${i}.err; echo $? >${i}.exit`,
  );
  const faults = steps.flatMap(({ run, fault }, i) =>
    fault
      ? {
          ...JSON.parse(JSON.stringify(fault).replaceAll('@', spaces[i])),
          call: { args: [spaces[i]], dryRun: run.includes('--dry-run') },
        }
      : [],
  );
  const serviceAccount = faults.length > 0 ? undefined : 'default/hook';
  const spec = {
    script: { inline: lines.join('\n') },
    cwd: folder,
    helmVersion,
    faults,
    serviceAccount,
    stalled: ['deploy'],
    timeout: 900,
  };
  // The fake helm lets a wait time out only where controllers run. The real server has none here.
  const hasControllers = backend === fakeBackend && helmVersion !== undefined;
  const control = hasControllers ? { groups: ['deletion', 'workloads'], knownTypes: () => () => true } : undefined;
  const state = steps.flatMap((step, i) => stateOf(step, spaces[i]));
  const { before, after, problems } = await withTrial(backend, { state, control }, (trial) => attempt(trial, spec));
  const changes = compareClusters(before, after);
  const played = steps.map((step, i) => {
    const tidy = (text) => stable(text.replaceAll(spaces[i], '@'));
    const own = changes.filter(
      ({ object: { metadata } }) => metadata.namespace === spaces[i] || metadata.name.endsWith(spaces[i]),
    );
    const changed = own.map(({ change, object: { kind, metadata } }) =>
      tidy([change, kind, metadata.name, change !== 'deleted' && metadata.labels?.status].filter(Boolean).join(' ')),
    );
    return {
      ...step,
      exit: Number(read(`${i}.exit`)),
      stdout: tidy(read(`${i}.out`)),
      stderr: tidy(read(`${i}.err`)),
      changed: changed.sort(),
    };
  });
  return { steps: played, problems: problems.filter(({ kind }) => kind !== 'no-watch').map(({ message }) => message) };
}

/** Without the port and query of a URL, or how far a rollout has come, and with one line for any number of tries. */
function stable(text) {
  return normalise(text)
    .replace(/https:\/\/127\.0\.0\.1:\d+([^?"\\\s]*)[^"\\\s]*/g, '<SERVER>$1')
    .replace(/message: \w+: 0\/1/g, 'message: <PROGRESS>')
    .replace(/^((?:"Failed to watch"|Waiting for).*\n)\1+/gm, '$1');
}
