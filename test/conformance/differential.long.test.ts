import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { fakeBackend } from '../../harness/backends/fake/backend.ts';
import { realBackend } from '../../harness/backends/real/backend.ts';
import { needs, REAL } from '../needs.ts';
import { command } from './commands.ts';
import { play } from './scenarios.ts';

// A longer search: SEATRIAL_SEED=7 SEATRIAL_SEQUENCES=100 npx vitest run test/conformance/differential
const seed = Number(process.env.SEATRIAL_SEED ?? 1);
const numRuns = Number(process.env.SEATRIAL_SEQUENCES ?? 4);

const release = (name, values) => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name, namespace: 'default' },
  spec: { values },
});
const STATE = [
  release('one', { a: { a: 1, b: null }, b: ['x', { a: 2 }], version: '7.10' }),
  release('two', 'broken'),
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'one', namespace: 'default' }, data: { a: '1' } },
];

needs(...REAL)('generated reads and writes', () => {
  const real = realBackend();
  afterAll(() => real.stop());

  const sequences = fc.sample(fc.array(command, { minLength: 25, maxLength: 25 }), { seed, numRuns });
  test.for(sequences.map((runs, i) => ({ i, runs })))(
    'sequence $i gives the same on both backends',
    async ({ runs }) => {
      const scenario = { steps: [...runs, 'kubectl get hr,cm -o json'].map((run) => ({ run })) };
      const [got, wanted] = await Promise.all([fakeBackend, real].map((backend) => play(backend, scenario, STATE)));
      // Step by step, since all that follows the first difference may only be its echo.
      for (const [i, step] of wanted.steps.entries()) {
        expect(withoutQuotedObject(got.steps[i]), runs.slice(0, i + 1).join('\n')).toEqual(withoutQuotedObject(step));
      }
      expect([...got.problems, ...wanted.problems]).toEqual([]);
    },
  );
});

/** The refusal of a patch may quote the whole object, with the `managedFields` of whoever seeded it. */
function withoutQuotedObject(step) {
  return { ...step, stderr: step.stderr?.replace(/(?<=patch: Invalid value: )"(?:[^"\\]|\\.)*"/, '<OBJECT>') };
}
