import path from 'node:path';
import { hostPathOf } from '../attempt/process/mounts.ts';
import { attemptsOf, type Case } from './case.ts';
import type { ScriptSource, View } from './schema/script.ts';
import { isInVolume } from './surroundings.ts';

/** Whether a path means something only once the script runs. */
export function isInPod(file: string, { spec }: Case): boolean {
  return isInVolume(file) || hostPathOf(file, spec.mounts ?? {}) !== file;
}

/** Takes paths as the case writes them. */
export function viewOf({ folder, view }: Case): View {
  return { file: (file) => (view?.file ?? String)(path.resolve(folder, file)), embedded: view?.embedded ?? String };
}

/** The user's file that a case means by a path, which may lie under a mount. */
export function userFile(file: string, { spec, folder }: Case): string {
  return path.resolve(folder, hostPathOf(file, spec.mounts ?? {}));
}

export function scriptsOf({ spec }: Case): ScriptSource[] {
  return attemptsOf(spec).flatMap(({ script }) => script ?? []);
}

/** Where the files lie that a case's scripts can be expected to use: beside them, mounted, or in the working folder. */
export function foldersOf(testCase: Case): string[] {
  const { spec, folder } = testCase;
  const given = [
    ...scriptsOf(testCase).flatMap((source) =>
      typeof source === 'string' ? [source, path.dirname(source)] : 'chart' in source ? [source.chart] : [],
    ),
    ...[spec, ...(spec.attempts ?? [])].flatMap(({ cwd }) => cwd ?? []),
  ];
  return [
    ...given.filter((file) => !isInPod(file, testCase) && file !== '/'),
    ...Object.values(spec.mounts ?? {}).filter((file) => !isInVolume(file)),
  ].map((file) => path.resolve(folder, file));
}
