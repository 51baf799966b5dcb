import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../../../fakes/values/errors.ts';
import { groupBy } from '../../../fakes/values/groups.ts';
import { inNumericOrder } from '../../../fakes/values/text.ts';
import { fileScript, type ShellScript } from '../../edits/shell/shell-script.ts';
import { sourcedFiles } from '../../edits/shell/sourced-files.ts';
import { isShell } from '../../edits/shell/syntax.ts';
import { isFile, isReadable } from '../../system/files.ts';
import { shownPath } from '../../system/read-file.ts';

/** `3`, `003-labels.sh`, `v1.2.0.sh` and `migrate-3.sh`, but no backup of one. */
const NUMBERED = /^(v|migrat(e|ion)[-_]?)?\d(?!.*(~|\.(orig|bak|rej|old))$)/i;
const SAYS_MIGRATION = /migrat|upgrad/i;
export const FOR_TESTS = /(^|\/)(tests?|testdata|fixtures|examples?|e2e|docs)(\/|$)/;
const MAX_SCRIPT_BYTES = 1 << 20;

export interface Migrations {
  folder: string;
  /** The oldest first. */
  scripts: string[];
  /** The script that gets the first case. */
  chosen: string;
  /** Folders that are just as likely to hold the migrations. */
  otherFolders: string[];
}

/** The migrations that the user names by a folder or a script, or else the likeliest among some files. */
export function findMigrations(files: string[], given?: string): Migrations | undefined {
  if (given !== undefined) return migrationsAt(path.resolve(given));
  const folders = groupBy(files.filter(isNumbered), (file) => path.dirname(file))
    .map((scripts) => ({ folder: path.dirname(scripts[0]), scripts, rank: rankOf(scripts) }))
    .filter(({ rank }) => rank > 0)
    .sort((a, b) => b.rank - a.rank || b.scripts.length - a.scripts.length);
  const [best, ...others] = folders;
  if (best === undefined) return undefined;
  const otherFolders = others.filter(({ rank }) => rank === best.rank).map(({ folder }) => folder);
  return { ...migrationsAt(best.folder), otherFolders };
}

function migrationsAt(given: string): Migrations {
  if (!fs.existsSync(given)) throw new InputError(`${shownPath(given)}: no such file or folder`);
  if (isFile(given) && shellText(given) === undefined)
    throw new InputError(`${shownPath(given)} is not a shell script`);
  const folder = isFile(given) ? path.dirname(given) : given;
  const names = fs.readdirSync(folder).sort(inNumericOrder);
  const numbered = names.map((name) => path.join(folder, name)).filter(isNumbered);
  const chosen = isFile(given) ? given : numbered.at(-1);
  if (chosen === undefined)
    throw new InputError(
      `${shownPath(folder)} has no numbered shell script, such as 1 or 1-labels.sh: name one script`,
    );
  return { folder, scripts: numbered.includes(chosen) ? numbered : [chosen], chosen, otherFolders: [] };
}

function isNumbered(file: string): boolean {
  return NUMBERED.test(path.basename(file)) && shellText(file) !== undefined;
}

/**
 * How likely these scripts are to be the migrations. init runs one of them, so a folder of setup steps or demos gets 0:
 * it is taken only if the user names it.
 */
function rankOf(scripts: string[]): number {
  const folder = path.relative('.', path.dirname(scripts[0]!));
  const texts = scripts.map((file) => shellText(file) ?? '');
  const hasMigrationName = SAYS_MIGRATION.test(folder || path.basename(process.cwd()));
  const callsCluster = texts.some((text) => /\b(kubectl|helm)\b/.test(text));
  const looksLikeMigrations = hasMigrationName || (callsCluster && texts.some((text) => SAYS_MIGRATION.test(text)));
  if (!looksLikeMigrations || FOR_TESTS.test(folder)) return 0;
  return 2 * Number(callsCluster) + Number(hasMigrationName);
}

/** The text of a file, if it is a shell script. */
export function shellText(file: string): string | undefined {
  if (!isFile(file) || !isReadable(file) || fs.statSync(file).size > MAX_SCRIPT_BYTES) return undefined;
  const text = fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  return isShell(file, text) ? text : undefined;
}

/** Parses some scripts, and the files that they source. */
export function withSourced(files: string[], mounts: Record<string, string>): ShellScript[] {
  const found = new Set(files);
  const scripts: ShellScript[] = [];
  for (const file of found) {
    const script = fileScript(file, shellText(file) ?? '');
    scripts.push(script);
    for (const sourced of sourcedFiles(script.tree, [path.dirname(file)], { script: { path: file }, mounts }))
      if (sourced.file) found.add(sourced.file);
  }
  return scripts;
}
