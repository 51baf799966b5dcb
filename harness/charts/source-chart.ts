import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../fakes/values/errors.ts';
import { isFile, isFolder, isWithin, realPath } from '../system/files.ts';
import { chartPaths, describeChart, type FoundChart } from './find.ts';
import type { SourceFiles } from './repository.ts';

/** Whether a real path is among the files of a source. Flux leaves `.git` out, and that may hold a token. */
export function isInside(file: string, folder: string): boolean {
  return isWithin(file, folder) && !path.relative(folder, file).split(path.sep).includes('.git');
}

/** The real path of a file of a source, whose `folder` is a real path. As in Flux, `..` stops at its root. */
export function fileIn(folder: string, name: string): string {
  const file = realPath(path.join(folder, path.posix.resolve('/', name.replaceAll('\0', ''))));
  if (!isInside(file, folder)) throw new InputError(`${name} leads out of its source`);
  return file;
}

/** The chart at a path of a source. An artifact has no path: it is a chart, or holds just one. */
export async function chartIn(files: SourceFiles, given: string): Promise<FoundChart> {
  const checkout = fs.realpathSync(files.folder);
  const held = given ? [] : chartPaths(checkout);
  const name = held.length === 1 ? path.relative(checkout, held[0]!) : given;
  const [file, shown] = [fileIn(checkout, name), files.prefix + path.posix.normalize(name)];
  const exists = isFile(isFolder(file) ? fileIn(checkout, `${name}/Chart.yaml`) : file);
  const chart = exists && (await describeChart(file, shown));
  if (!chart) throw new InputError(`its source has no chart at ${shown}`);
  return { ...chart, checkout, isInSource: true };
}
