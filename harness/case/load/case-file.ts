import path from 'node:path';
import * as z from 'zod';
import { InputError } from '../../../fakes/values/errors.ts';
import { at, type JsonObject } from '../../../fakes/values/json.ts';
import { type LocatedDocument, parseYamlWithLines } from '../../../fakes/encoding/yaml-read.ts';
import type { Path } from '../../../fakes/values/paths.ts';
import type { Case } from '../case.ts';
import { expandCase, type Layers } from './expand.ts';
import { readProject } from '../project.ts';
import type { Surroundings } from '../surroundings.ts';
import { parseFile, shownPath } from '../../system/read-file.ts';
import { jsonObject } from '../../system/schema-parts.ts';
import { caseFileSchema } from '../schema/case.ts';
import { validate } from '../../system/validate.ts';

// The rest is checked case by case, once defaults and table rows are filled in.
const outline = z.looseObject({
  version: caseFileSchema.shape.version,
  standalone: caseFileSchema.shape.standalone,
  name: z.never('belongs to a case, under `cases:`').optional(),
  cases: z.array(jsonObject).min(1, 'is an empty list, so nothing would run'),
});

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
