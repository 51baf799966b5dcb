import fs from 'node:fs';
import { test, vi } from 'vitest';
import { needs } from '../../needs.ts';
import { project } from '../../project.ts';
import { VERSIONS } from '../upgrade/pairs/pairs.ts';
import { checkFindings, rehearse } from '../upgrade/pairs/rehearsal.ts';

const SOME = VERSIONS.filter(({ title }) => title.endsWith(': faulty')).filter((_, i) => i % 6 === 0);

needs('helm')('a cache that is cold, warm or damaged', () => {
  for (const version of SOME)
    test(version.title, async (context) => {
      const { folder } = project({}, context);
      vi.stubEnv('SEATRIAL_CACHE', folder);
      context.onTestFinished(() => void vi.unstubAllEnvs());
      const cold = await rehearse(version, context);
      checkFindings(version, cold, context);
      const warm = await rehearse(version, context);
      for (const name of fs.readdirSync(`${folder}/renders`).filter((_, i) => i % 2))
        fs.truncateSync(`${folder}/renders/${name}`, 40);
      const damaged = await rehearse(version, context);
      for (const { report } of [warm, damaged]) context.expect(report.findings).toEqual(cold.report.findings);
    });
});
