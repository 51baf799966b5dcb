import fs from 'node:fs';
import path from 'node:path';

/** Where a shell would find a program. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ''): string | undefined {
  const folders = name.includes('/') ? ['.'] : searchPath.split(path.delimiter);
  return folders.map((folder) => path.resolve(folder, name)).find(isProgram);
}

/** The user's real helm: the one named for this major version, or else any. */
export function findHelm(version: 3 | 4): string | undefined {
  return findProgram(process.env[`SEATRIAL_HELM${version}`] ?? 'helm');
}

function isProgram(file: string): boolean {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats !== undefined && stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    // A PATH entry may be a file, or a folder that this user cannot search.
    return false;
  }
}
