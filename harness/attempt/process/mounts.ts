import fs from 'node:fs';
import path from 'node:path';
import { shimScript } from '../../../fakes/shim/scripts.ts';
import { InputError } from '../../../fakes/values/errors.ts';
import { temporaryPath } from '../../system/cleanup.ts';
import type { Workspace } from './workspace.ts';

/** Fills in $SEATRIAL_FILES. */
export function withVolume(text: string, volume: string | undefined): string {
  return volume ? text.replace(/\$\{SEATRIAL_FILES\}|\$SEATRIAL_FILES\b/g, () => volume) : text;
}

/** The host path behind each mount: the volume itself, or a copy, so that a script cannot change the user's files. */
export function prepareMounts(
  mounts: Record<string, string>,
  workspace: Workspace,
  volume: string | undefined,
): Record<string, string> {
  const prepared = Object.entries(mounts).map(([target, given], i): [string, string] => {
    const source = withVolume(given, volume);
    if (!/^\/./.test(target)) throw new InputError(`cannot mount at ${target}: it is no absolute path`);
    if (source !== given && !fs.existsSync(source)) fs.mkdirSync(source, { recursive: true });
    if (!fs.existsSync(source)) throw new InputError(`cannot mount ${source}: no such file or folder`);
    if (source === given)
      fs.cpSync(fs.realpathSync(source), workspace.path(`mount-${i}`), { recursive: true, verbatimSymlinks: true });
    return [path.resolve(target), source === given ? workspace.path(`mount-${i}`) : source];
  });
  // A mount at /tmp must not hide the fakes, or the channel through which they are answered.
  const hidden = [workspace.folder, path.dirname(temporaryPath()), path.dirname(shimScript('shim.sh'))].filter(
    (folder) => prepared.some(([target]) => folder.startsWith(`${target}/`)),
  );
  return Object.fromEntries([...prepared, ...hidden.map((folder): [string, string] => [folder, folder])]);
}

/** Turns an absolute path, as the script sees it, into the path on this machine. */
export function hostPathOf(file: string, mounts: Record<string, string>): string {
  const [target] = Object.keys(mounts)
    .filter((mount) => `${file}/`.startsWith(`${mount}/`))
    .sort((a, b) => b.length - a.length);
  return target === undefined ? file : `${mounts[target]}${file.slice(target.length)}`;
}
