import type { Command } from 'commander';
import { type BackendName, withBackend } from '../attempt/backends.ts';
import { DEFAULT_PATHS, findFiles, loadCases } from '../case/case-file.ts';
import { explainFailure } from '../report/case-failure.ts';
import { indent } from '../report/plain-text.ts';
import { runCase } from '../run/run-case.ts';
import { backendOption } from './options.ts';

export function define(command: Command): void {
  command
    .argument('[PATH...]', 'case files, or folders of them', DEFAULT_PATHS)
    .option('-f, --filter <regex>', 'only cases whose name matches')
    .addOption(backendOption())
    .action(run);
}

async function run(paths: string[], options: { filter?: string; backend: BackendName }): Promise<void> {
  const cases = loadCases(findFiles(paths)).filter(({ name }) => new RegExp(options.filter ?? '').test(name));
  console.log(`1..${cases.length}`);
  if (cases.length === 0) process.exitCode = 1;
  await withBackend(options.backend, async (backend) => {
    for (const [i, testCase] of cases.entries()) {
      const result = await runCase(testCase, { backend });
      console.log(`${result.status === 'failed' ? 'not ok' : 'ok'} ${i + 1} ${testCase.name}`);
      if (result.status !== 'failed') continue;
      console.log(indent(explainFailure(testCase, result), '# '));
      process.exitCode = 1;
    }
  });
}
