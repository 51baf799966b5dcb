import { expect, test } from 'vitest';
import { run, runCases } from '../../../harness/index.ts';
import '../../../harness/vitest.ts';
import { project } from '../../project.ts';

const centrepiece = {
  script: 'migrations/3',
  stamp: 'configmap/platform/schema-version',
  attention: 'example.com/migration-3-needs-attention',
  state: ['cases/fixtures/fleet.yaml'],
};

test('a run is data, and each matcher passes and fails on it', async () => {
  const result = await run(centrepiece);
  expect([result.exit, result.stamp, result.object('hr/tenant-a/db').spec.values.version]).toEqual([0, '4', 'v7.1']);
  const pairs = {
    toMeet: [[{ untouched: ['hr/tenant-b/cache'] }], [{ untouched: 'all' }]],
    toExitWith: [[0], ['nonzero']],
    toHaveStamp: [[4], [3]],
    toHaveCall: [[{ verb: 'patch', object: 'hr/tenant-a/db' }], [{ verb: 'patch', object: 'hr/tenant-b/old' }]],
    toHaveObject: [
      ['hr/tenant-a/db', { '$.spec.values.version': 'v7.1' }],
      ['hr/tenant-a/db', { '$.spec.values': 1 }],
    ],
    toWarn: [['tenant-a/broken'], ['tenant-a/db']],
    toNeedAttention: [['tenant-a/new=7.4.3->7.4.1'], ['tenant-b/db']],
  };
  for (const [matcher, [right, wrong]] of Object.entries(pairs)) {
    expect(result)[matcher](...right);
    expect(result).not[matcher](...wrong);
    expect(() => expect(result)[matcher](...wrong)).toThrow(/expected:/);
    expect(() => expect(result).not[matcher](...right)).toThrow();
  }
  expect(() => expect(result).not.toHaveCall({ object: 'hr/tenant-a/typo' })).toThrow('never existed');
  expect(() => expect(result).not.toMeet({ typo: 1 })).toThrow('unknown key');
  expect(() => expect(Promise.resolve(result)).not.toExitWith(1)).toThrow('await run');
});

test('the exit code is left to the caller only where there is no expect', async () => {
  const script = { inline: 'exit 3' };
  expect((await run({ script })).exit).toBe(3);
  await expect(run({ script, expect: { stdout: 'none' } })).rejects.toThrow('the exit code is not as expected');
  await expect(run({ script: { inline: 'kubectl top nodes || true' } })).rejects.toThrow('not modelled');
  await expect(run({ script, skip: 'no' })).rejects.toThrow('takes one case');
});

test('runCases gives each outcome, and refuses a folder without cases', async () => {
  const cases = [{ name: 'good' }, { name: 'bad', expect: { exit: 1 } }, { name: 'later', skip: 'not yet' }];
  const { folder } = project({ 'a/x.case.yaml': { script: { inline: 'true' }, cases }, 'b/other': '' });
  expect((await runCases(`${folder}/a`)).map(({ status }) => status)).toEqual(['passed', 'failed', 'skipped']);
  await expect(runCases(`${folder}/b`)).rejects.toThrow('no case files');
});
