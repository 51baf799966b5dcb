import { execaNode, getOneMessage, sendMessage } from 'execa';
import { testKey } from '../commands/run/last-run.ts';
import type { SurveyOptions } from '../commands/run/watch/survey.ts';
import type { RunReport } from '../report/run-report.ts';

/** Tells a process with `--watch` among its arguments that it is one run, and not the watcher. */
const ONE_RUN = 'SEATRIAL_WATCHED_RUN';

/** `seatrial run --watch`. Each run is a new process with the same arguments, so it has cached nothing of older files. */
export async function watchTests(
  paths: string[],
  options: SurveyOptions,
  run: (keys: string[]) => Promise<RunReport | undefined>,
): Promise<void> {
  if (process.env[ONE_RUN]) {
    delete process.env[ONE_RUN];
    const keys = (await getOneMessage()) as string[];
    const report = await run(keys);
    if (report) await sendMessage(failingKeys(keys, report));
    return;
  }
  const { watch } = await import('../commands/run/watch/watch.ts');
  const [program = '', ...args] = process.argv.slice(1);
  await watch(paths, options, async (keys) => {
    const { ipcOutput } = await execaNode(program, args, {
      env: { [ONE_RUN]: '1' },
      ipcInput: keys,
      stdio: 'inherit',
      reject: false,
    });
    return (ipcOutput[0] as string[] | undefined) ?? keys;
  });
}

/** A case that did not run, as after `--abort`, has not passed. The key of a `.bats` file stands for all of its tests. */
function failingKeys(keys: string[], { cases, errors }: RunReport): string[] {
  const statuses = new Map(cases.map(({ file, name, status }) => [testKey(file, name), status]));
  const failedFiles = cases.filter(({ status }) => status === 'failed').map(({ file }) => testKey(file, ''));
  return keys.filter((key) =>
    key.endsWith('\t') ? errors.length > 0 || failedFiles.includes(key) : (statuses.get(key) ?? 'failed') === 'failed',
  );
}
