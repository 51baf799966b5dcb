import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { InputError } from '../../../fakes/values/errors.ts';
import { at, type JsonObject } from '../../../fakes/values/json.ts';
import { type LocatedDocument, parseYamlWithLines } from '../../../fakes/encoding/yaml-read.ts';
import type { Path } from '../../../fakes/values/paths.ts';
import type { Case } from '../case.ts';
import { expandCase, type Layers } from './expand.ts';
import { properEnding } from './look-alike.ts';
import { plainText } from '../../../fakes/values/text.ts';
import { readProject } from '../project.ts';
import type { Surroundings } from '../surroundings.ts';
import { parseFile, shownPath } from '../../system/read-file.ts';
import { jsonObject } from '../../system/schema-parts.ts';
import { caseFileSchema } from '../schema/case.ts';
import { validate } from '../../system/validate.ts';

export const CASE_FILE = /\.case\.ya?ml$/;
export const DEFAULT_PATHS = ['cases'];

// The rest is checked case by case, once defaults and table rows are filled in.
const outline = z.looseObject({
  version: caseFileSchema.shape.version,
  standalone: caseFileSchema.shape.standalone,
  name: z.never('belongs to a case, under `cases:`').optional(),
  cases: z.array(jsonObject).min(1, 'is an empty list, so nothing would run'),
});

/** The files that paths name. It says on stderr which files it passes over although they look like tests. */
export function findFiles(paths: string[], { recursive = true, names = CASE_FILE } = {}): string[] {
  const files = listFiles(paths, { recursive, names });
  const found = new Set(files);
  for (const file of listFiles(paths, { recursive, names: /./ })) {
    const ending = found.has(file) ? undefined : properEnding(file);
    if (ending !== undefined && names.test(ending))
      process.stderr.write(
        plainText(
          `seatrial: ${shownPath(file)} looks like a file of tests, but is passed over: its name must end in ${ending}\n`,
        ),
      );
  }
  return files;
}

/** The files that paths name. A folder stands for the files in it whose names match. */
export function listFiles(paths: string[], { recursive, names }: { recursive: boolean; names: RegExp }): string[] {
  const files = paths.flatMap((given) => {
    const stats = fs.statSync(given, { throwIfNoEntry: false });
    if (stats === undefined) throw new InputError(`${given}: no such file or folder`);
    if (!stats.isDirectory()) return [given];
    const found = fs
      .readdirSync(given, { recursive, encoding: 'utf8' })
      .filter((name) => names.test(name) && !/(^|\/)(\.|node_modules\/)/.test(name));
    return found.sort().map((name) => path.join(given, name));
  });
  return [...new Set(files.map((file) => path.resolve(file)))];
}

export function loadCases(files: string[], commandLine?: Surroundings): Case[] {
  const layers: Layers = { project: readProject(), commandLine, cache: new Map(), plans: new Map() };
  return files.flatMap((file) => {
    const documents = parseFile(file, parseYamlWithLines);
    if (documents.length === 0) throw new InputError(`${shownPath(file)}: the file has no cases`);
    const cases = documents.flatMap((document) => casesOf(file, document, layers));
    const names = new Set<string>();
    for (const { name, locate } of cases) {
      if (names.has(name)) throw new InputError(`${locate([])}: another case in this file is also named "${name}"`);
      names.add(name);
    }
    return cases;
  });
}

function casesOf(file: string, located: LocatedDocument, layers: Layers): Case[] {
  const [document, place] = [located.value, (line: number) => `${shownPath(file)}:${line}`];
  const { version, standalone, cases, ...defaults } = validate(outline, document, (key) => place(located.lineOf(key)));
  return cases.flatMap((own, index) => {
    function lineOf(keys: Path): number {
      const top = keys.slice(0, keys[0] === 'expect' || keys[0] === 'env' ? 2 : 1).map(String);
      const isDefault = at(own, ...top) === undefined && at(document, ...top) !== undefined;
      return located.lineOf(isDefault ? keys : ['cases', index, ...keys]);
    }
    const origin = { file, folder: path.dirname(file), lineOf, locate: (keys: Path) => place(lineOf(keys)) };
    return expandCase(own, origin, { ...layers, defaults: defaults as JsonObject, ...(standalone && { project: {} }) });
  });
}
