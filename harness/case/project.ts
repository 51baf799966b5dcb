import fs from 'node:fs';
import path from 'node:path';
import { parseYamlWithLines } from '../../fakes/encoding/yaml-read.ts';
import { InputError } from '../../fakes/values/errors.ts';
import { isObject } from '../../fakes/values/json.ts';
import type { Path } from '../../fakes/values/paths.ts';
import { isWithin, repositoryOf, upFrom } from '../system/files.ts';
import { namingFile, readText, shownPath } from '../system/read-file.ts';
import { validate } from '../system/validate.ts';
import { projectSchema } from './schema/surroundings.ts';
import { type Surroundings, withAbsolutePaths } from './surroundings.ts';

const NAMES = ['seatrial.yaml', 'seatrial.yml'];

/** What seatrial.yaml says: the one in a folder, or in its nearest parent within the repository. */
export function readProject(start = '.'): Surroundings {
  const root = repositoryOf(start) ?? path.resolve(start);
  const file = upFrom(start)
    .filter((folder) => isWithin(folder, root))
    .flatMap((folder) => NAMES.map((name) => path.join(folder, name)))
    .find((candidate) => fs.existsSync(candidate));
  return file === undefined ? {} : shared(readKeys(file));
}

/** The keys of a YAML file, or of YAML text, as `--with` takes either. */
export function readKeys(fileOrText: string, schema = projectSchema): Surroundings {
  const isFile = fs.existsSync(fileOrText);
  if (!isFile && !/[:{]/.test(fileOrText)) throw new InputError(`--with ${fileOrText}: no such file`);
  const [name, text] = isFile ? [shownPath(fileOrText), readText(fileOrText)] : ['--with', fileOrText];
  const [document, second] = namingFile(name, () => parseYamlWithLines(text), text);
  if (document === undefined) return {};
  if (second) throw new InputError(`${name}:${second.lineOf([])}: all the keys belong in one YAML document`);
  const locate = (keys: Path) => `${name}:${document.lineOf(keys)}`;
  if (!isObject(document.value)) throw new InputError(`${locate([])}: expected keys, such as \`state: fleet.yaml\``);
  const { version, ...keys } = validate(schema, document.value, locate);
  return withAbsolutePaths(keys, { folder: isFile ? path.dirname(fileOrText) : '.', locate });
}

/** Surroundings that serve many scripts. Not every one of them sets each reaction off, or reaches each stub. */
export function shared(keys: Surroundings): Surroundings {
  return { ...keys, reactions: keys.reactions?.map(asOptional), stubs: keys.stubs?.map(asOptional) };
}

/** A stub, a reaction or an accepted finding that may go unused, unless it says otherwise. */
export function asOptional<T extends object>(entry: T): T {
  return { optional: true, ...entry };
}
