import * as z from 'zod';
import type { ServerFacts } from '../../../fakes/cluster/api.ts';
import type { KubeObject } from '../../../fakes/values/json.ts';
import type { AttemptSpec } from '../../attempt/spec.ts';
import { jsonObject, text, word } from '../../system/schema-parts.ts';
import { jsonPath } from './expect.ts';

const selector = z
  .strictObject({
    object: z.string().regex(/^[^/]+(\/[^/]+)?$/, 'is written KIND or KIND/NAME'),
    container: text.describe("the container's name"),
    path: jsonPath.describe('leads to a container, or to the text of a script'),
  })
  .partial();

const manifestSource = selector.extend({ manifest: text.describe('a YAML or JSON file') });

const chartSource = selector.extend({
  chart: text.describe('a chart, which real helm renders'),
  values: jsonObject.optional(),
  upgrade: z.boolean().optional().describe('render it as for an upgrade'),
  release: text.optional().describe("the release's name"),
});

const runKeys = z.strictObject({
  stage: word.optional().describe("the stage's name, or its number from 0"),
  run: text.optional().describe('text that only this RUN contains'),
  buildArgs: z.record(text, word).optional(),
});

export const scriptSource = z.union([
  text.describe('the path of a script, which runs by its shebang'),
  z.strictObject({ inline: text.describe('the script itself; bash unless it has a shebang') }),
  z.strictObject({ command: z.array(word).min(1).describe('a program and its arguments') }),
  manifestSource,
  chartSource,
  runKeys.extend({ containerfile: text }),
  runKeys.extend({ dockerfile: text }),
]);

export type ScriptSource = z.output<typeof scriptSource>;
export type Selector = z.output<typeof selector>;
export type ManifestSource = z.output<typeof manifestSource>;
export type ChartSource = z.output<typeof chartSource>;
export type RunSelector = z.output<typeof runKeys>;

/** Gives the file to use for a path, and the text to run for an embedded script: the original, or an edited copy. */
export interface View {
  file: (file: string) => string;
  embedded: (text: string) => string;
  /** The real paths of the files whose copies are edited. */
  edited?: string[];
  /** Makes the paths in a script's arguments and variables lead to the copies too. */
  spec?: (spec: AttemptSpec) => AttemptSpec;
}

/** The keys of a case that are needed to find its script. */
export interface ScriptContext extends Pick<AttemptSpec, 'namespace' | 'helmVersion' | 'mounts' | 'entrypoints'> {
  view: View;
  state: KubeObject[];
  server?: ServerFacts;
  env: Record<string, string>;
}

export interface FoundScript extends Pick<AttemptSpec, 'script' | 'env' | 'namespace' | 'serviceAccount' | 'roles'> {
  embedded?: Embedded;
}

/** Shell code that ships inside another file, at or after a line. */
export interface Embedded {
  text: string;
  file: string;
  line: number;
}

/** The one file that holds a script, as the case names it. */
export function sourceFile(source: ScriptSource): string | undefined {
  if (typeof source === 'string') return source;
  const { manifest, containerfile, dockerfile } = source as Partial<Record<string, string>>;
  return manifest ?? containerfile ?? dockerfile;
}
