import { expect, test } from 'vitest';
import { project } from '../../project.ts';
import { CONTROLLER_PAIRS } from '../commands/probe/pairs-of-controllers.ts';
import { FLEET_PAIRS } from '../commands/probe/pairs-of-fleets.ts';
import { PAIRS } from '../commands/probe/pairs.ts';

const basic = PAIRS.filter((pair) => !FLEET_PAIRS.includes(pair) && !CONTROLLER_PAIRS.includes(pair));

test.each(basic)('with no state, $probe finds a script that $bug', async ({ probe, script, faulty, mended }) => {
  const probed = async (hole) => {
    const { seatrial } = project({ migrate: script(hole) });
    const { stdout, exitCode } = await seatrial(['probe', '-F', 'json', '--only', probe, '--', './migrate']);
    return { exitCode, findings: JSON.parse(stdout).findings };
  };
  expect(await probed(faulty)).toMatchObject({ exitCode: 1, findings: [{ probe, severity: 'error' }] });
  expect(await probed(mended)).toEqual({ exitCode: 0, findings: [] });
});
