import { expect, test } from 'vitest';
import { PAIRS } from './pairs.ts';
import { probing } from './probing.ts';

test.each(PAIRS)('$probe: a script that $bug', async (pair) => {
  const { probe, script, faulty, mended, otherFixes = [], items, says, isNarrow } = pair;
  const project = probing(script(faulty), items);
  const { exitCode, findings } = await project.probe('--only', probe, '--out', 'found');
  expect(findings).toEqual([
    expect.objectContaining({ probe, severity: 'error', message: expect.stringMatching(says) }),
  ]);
  expect(exitCode).toBe(1);

  const runRepro = () => project.seatrial(['run', findings[0].repro]);
  expect(await runRepro()).toMatchObject({ exitCode: 1, stdout: expect.not.stringMatching(/cannot fail|never fired/) });
  for (const fix of [...otherFixes, mended]) {
    project.write('migrate', script(fix));
    const { stdout, exitCode } = await runRepro();
    expect(exitCode, `${fix}\n${stdout}`).toBe(0);
  }
  const after = await project.probe(...(isNarrow ? ['--only', probe] : []));
  expect(after).toMatchObject({ findings: [], inconclusive: [], exitCode: 0 });
});
