import type { ChartFiles } from '../../fakes/helm/engine/chart-files.ts';
import { writeFiles } from '../../fakes/helm/engine/real-helm.ts';
import { SCHEMAS } from '../../fakes/helm/engine/render.ts';
import { digest } from '../../fakes/values/digest.ts';
import { NotModelled } from '../../fakes/values/errors.ts';
import { entries, isObject, type Json } from '../../fakes/values/json.ts';
import { textAt } from '../../fakes/values/paths.ts';
import { firstLines } from '../../fakes/values/text.ts';
import { cached } from '../system/cached.ts';
import { temporaryFolder } from '../system/cleanup.ts';
import { HelmProgram } from '../system/helm-program.ts';
import { orElse } from '../system/or-else.ts';

/** helm has these built in. */
const DRAFTS = /^https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/20(19-09|20-12)\/)?schema$/;
const LIMIT_SECONDS = 40;

/** helm fetches what a `values.schema.json` refers to. A schema for which it cannot, or may not, is unknown. */
export class RemoteSchemas {
  readonly #skipped = new Set<string>();
  readonly #answers = new Map<string, Promise<boolean>>();
  readonly #helm: HelmProgram;
  readonly #major: number;
  readonly #isOffline: boolean;

  constructor(helm: HelmProgram, major: number, isOffline: boolean) {
    this.#helm = helm;
    this.#major = major;
    this.#isOffline = isOffline;
  }

  /** Takes the unknown schemas out of a chart, and those that would make helm read a file of this machine. */
  async removeUnknown(files: ChartFiles, chart: string): Promise<void> {
    for (const [name, bytes] of [...files].filter(([each]) => SCHEMAS.test(each))) {
      const urls = foreignUrls(orElse(() => JSON.parse(bytes.toString()) as Json, null));
      if (urls.length === 0) continue;
      const mayFetch = !this.#isOffline && urls.every((url) => /^https?:/.test(url));
      if (mayFetch && (await cached(this.#answers, digest(bytes.toString(), 32), () => this.#compiles(bytes))))
        continue;
      files.delete(name);
      this.#skipped.add(chart);
    }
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
    // A helm of its own, since one that has hung is not started again.
    const helm = new HelmProgram([await this.#helm.path()], this.#major, LIMIT_SECONDS);
    const env = { PATH: process.env.PATH, HOME: cwd, KUBECONFIG: '/dev/null' };
    try {
      const { exit, stderr } = await helm.run(['template', './chart'], { cwd, env, input: '' });
      // helm lists what is wrong with the values only once it has the whole schema.
      return exit === 0 || /^- /m.test(stderr);
    } catch (error) {
      if (error instanceof NotModelled) return false;
      throw error;
    }
  }
}

/** The documents that a schema refers to and does not hold. */
function foreignUrls(schema: Json): string[] {
  const [held, wanted] = [new Set<string>(), new Set<string>()];
  const resolved = (url: string, base: string) => orElse(() => new URL(url, base).href, url).replace(/#.*/s, '');
  const walk = (value: Json | undefined, outer: string): void => {
    if (Array.isArray(value)) return value.forEach((each) => walk(each, outer));
    if (!isObject(value)) return;
    const base = resolved(textAt(value, '$id'), outer);
    held.add(base);
    for (const [key, field] of entries(value)) {
      if (typeof field !== 'string') walk(field, base);
      else if (/^\$(ref|dynamicRef|recursiveRef|schema)$/.test(key)) wanted.add(resolved(field, base));
    }
  };
  walk(schema, 'file:///values.schema.json');
  return [...wanted].filter((url) => /^(https?|file):/.test(url) && !held.has(url) && !DRAFTS.test(url));
}
