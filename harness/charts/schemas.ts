import type { ChartFiles } from '../../fakes/helm/engine/chart-files.ts';
import { writeFiles } from '../../fakes/helm/engine/real-helm.ts';
import { SCHEMAS } from '../../fakes/helm/engine/render.ts';
import { digest } from '../../fakes/values/digest.ts';
import { entries, isObject, type Json, type JsonObject } from '../../fakes/values/json.ts';
import { textAt } from '../../fakes/values/paths.ts';
import { firstLines } from '../../fakes/values/text.ts';
import { cached } from '../system/cached.ts';
import { temporaryFolder } from '../system/cleanup.ts';
import { type HelmProgram, runProgram } from '../system/helm-program.ts';
import { orElse } from '../system/or-else.ts';

/** helm has these built in. */
const DRAFTS = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/20(19-09|20-12)\/)?schema#?$/;
const LIMIT_SECONDS = 40;

/** helm fetches what a `values.schema.json` refers to. A schema for which it cannot, or may not, is unknown. */
export class RemoteSchemas {
  readonly #skipped = new Set<string>();
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #helm: HelmProgram;
  readonly #isOffline: boolean;

  constructor(helm: HelmProgram, isOffline: boolean) {
    this.#helm = helm;
    this.#isOffline = isOffline;
  }

  /** Takes the unknown schemas out of a chart, and says whether it had any. A reference to a file of this machine fails, as it does under Flux. */
  async removeUnknown(files: ChartFiles, chart: string): Promise<boolean> {
    const { size } = files;
    for (const [name, bytes] of [...files].filter(([each]) => SCHEMAS.test(each))) {
      const schema = orElse(() => JSON.parse(bytes.toString()) as Json, null);
      const references = foreignReferences(schema);
      for (const { holder, key, url } of references.filter(({ url }) => url.startsWith('file:'))) {
        holder[key] = `file:///dev/null/${encodeURIComponent(url.split('/').at(-1)!)}.absent`;
        files.set(name, Buffer.from(JSON.stringify(schema)));
      }
      if (!references.some(({ url }) => /^https?:/.test(url))) continue;
      const compiles = () => this.#compiles(files.get(name)!);
      if (!this.#isOffline && (await cached(this.#answers, digest(bytes.toString(), 32), compiles))) continue;
      files.delete(name);
      this.#skipped.add(chart);
    }
    return files.size < size;
  }

  notes(): string[] {
    const charts = firstLines([...this.#skipped].sort(), 8).join(', ');
    return charts
      ? [`values are not checked against a schema of ${charts}, since what it refers to cannot be fetched`]
      : [];
  }

  async #compiles(schema: Buffer): Promise<boolean> {
    const cwd = temporaryFolder();
    await writeFiles(cwd, [
      ['chart/Chart.yaml', 'apiVersion: v2\nname: chart\nversion: 0.0.0\n'],
      ['chart/values.schema.json', schema],
    ]);
    const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd, KUBECONFIG: '/dev/null' }, input: '' };
    return runProgram(await this.#helm.path(), ['template', './chart'], options, LIMIT_SECONDS).then(
      // helm lists what is wrong with the values only once it has the whole schema.
      ({ exit, stderr }) => exit === 0 || /^- /m.test(stderr),
      () => false,
    );
  }
}

/** Where a schema refers to a document that it does not hold. */
function foreignReferences(schema: Json) {
  const held = new Set<string>();
  const references: { holder: JsonObject; key: string; url: string }[] = [];
  const resolved = (url: string, base: string) => orElse(() => new URL(url, base).href, url).replace(/#.*/s, '');
  const walk = (holder: Json | undefined, outer: string, path: string): void => {
    if (Array.isArray(holder)) return holder.forEach((each) => walk(each, outer, '-'));
    if (!isObject(holder)) return;
    const base = resolved(textAt(holder, '$id'), outer);
    // Only there does every draft honour an `$id`.
    if (/^(\n(\$defs|definitions)\n.*)*$/.test(path) && !holder.$ref) held.add(base);
    for (const [key, field] of entries(holder)) {
      if (typeof field !== 'string') walk(field, base, `${path}\n${key}`);
      else if (
        key === '$schema' ? !DRAFTS.test(field) : /^\$(ref|dynamicRef|recursiveRef)$/.test(key) && field[0] !== '#'
      )
        references.push({ holder, key, url: resolved(field, base) });
    }
  };
  walk(schema, 'file:///values.schema.json', '');
  return references.filter(({ url }) => !held.has(url));
}
