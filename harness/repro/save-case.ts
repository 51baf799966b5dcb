import path from 'node:path';
import { entries, isObject, type Json, type JsonObject, type KubeObject } from '../../fakes/values/json.ts';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { toYaml } from '../../fakes/encoding/yaml-write.ts';
import type { AttemptSpec } from '../attempt/spec.ts';
import { writeFile } from '../system/write-file.ts';
import type { CaseSpec } from '../case/schema.ts';

/** The order of keys in the file. Any other key goes between the two lists. */
const FIRST = ['name', 'script', 'args', 'cwd', 'env', 'stamp', 'attention'];
const LAST = ['faults', 'reactions', 'expect', 'attempts', 'state'];

/** Writes a case that holds its own state. It needs no file but its script, and seatrial.yaml does not change it. */
export function saveCase(
  file: string,
  spec: AttemptSpec,
  rest: CaseSpec & { state: KubeObject[] },
  comment = '',
): void {
  const folder = path.resolve(path.dirname(file));
  const local = (name: string) =>
    path.isAbsolute(name) ? `./${path.relative(folder, name)}`.replace(/^\.\/(?=\.\.)/, '') : name;
  const { script, cwd, mounts } = spec;
  const keys = {
    ...spec,
    script: 'path' in script ? local(script.path) : script,
    cwd: cwd && local(cwd),
    mounts: mounts && Object.fromEntries(Object.entries(mounts).map(([target, source]) => [target, local(source)])),
    ...rest,
  } as JsonObject;
  const rank = (key: string) => (FIRST.includes(key) ? FIRST.indexOf(key) - FIRST.length : LAST.indexOf(key) + 1);
  const isEmpty = (value: Json) =>
    (isObject(value) || Array.isArray(value)) && ['[]', '{}'].includes(stringifyJson(value));
  const body = entries(keys)
    .filter(([key, value]) => key === 'files' || key === 'tools' || !isEmpty(value))
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([key, value]) => toYaml({ [key]: value }))
    .join('');
  const header = comment
    .split(/[\r\n\u0085\u2028\u2029]+/)
    .filter(Boolean)
    .map((line) => `# ${line.replace(/\p{Cc}/gu, ' ')}\n`);
  writeFile(file, `${header.join('')}version: 1\nstandalone: true\ncases:\n  - ${body.replace(/\n(?=.)/g, '\n    ')}`);
}
