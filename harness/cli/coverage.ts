import path from 'node:path';
import { type BackendName, withBackend } from '../attempt/backends.ts';
import { measureCoverage } from '../coverage/coverage.ts';
import { coverageTable, lcov } from '../coverage/report.ts';
import { plainText } from '../report/plain-text.ts';
import { writeFile } from '../report/write-file.ts';
import type { Plan } from '../run/plan.ts';
import { runOnce } from '../run/run-case.ts';

/** `seatrial run --coverage`. The table goes to stderr, since stdout must stay in its one format. */
export async function reportCoverage(
  { cases, bats }: Plan,
  options: { backend: BackendName; jobs: number; output?: string },
): Promise<void> {
  const coverage = await withBackend(options.backend, (backend) =>
    measureCoverage(cases, (each) => runOnce(each, { backend }), options.jobs),
  );
  if (bats) coverage.notes.push('what .bats files run is not measured');
  process.stderr.write(plainText(coverageTable(coverage)));
  writeFile(path.join(options.output ?? 'coverage', 'lcov.info'), lcov(coverage));
}
