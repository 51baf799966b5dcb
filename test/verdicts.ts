import { project } from './project.ts';

/** Runs cases through the CLI, on a small cluster, and gives each case's status and the whole output. */
export async function verdicts(cases, defaults = {}, files = {}) {
  const state = [
    { stamp: '3' },
    { release: 't/a', labels: { app: 'db' }, values: { float: 7.1, text: '7.1', nothing: null, list: [1, 2] } },
    { release: 't/b', finalizers: ['example.com/hold'] },
  ];
  const named = cases.map(({ run, ...keys }, i) => ({
    name: `case ${i}`,
    ...(run && { script: { inline: run } }),
    ...keys,
  }));
  const file = { stamp: 'configmap/t/stamp', attention: 'attention', state, ...defaults, cases: named };
  const { stdout, stderr, exitCode } = await project({ ...files, 'x.case.yaml': file }).seatrial([
    'run',
    'x.case.yaml',
  ]);
  const statuses = [...stdout.matchAll(/^(not ok|ok) \d+/gm)].map(([, status]) => status);
  return { statuses, output: stdout + stderr, exitCode };
}

/** The output of one case that must pass; the output is the message if it does not. */
export async function passing(testCase, defaults?, files?) {
  const { statuses, output } = await verdicts([testCase], defaults, files);
  return statuses.join() === 'ok' ? 'passed' : output;
}

/** The output of one case that must fail. */
export async function failing(testCase, defaults?, files?) {
  const { exitCode, output } = await verdicts([testCase], defaults, files);
  return exitCode === 0 ? 'passed' : output;
}
