import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { InputError } from '../../fakes/values/errors.ts';
import { clip } from '../../fakes/values/text.ts';
import { STAND_IN } from '../state/secrets/stand-ins.ts';
import { cached } from '../system/cached.ts';
import { temporaryFolder, temporaryPath } from '../system/cleanup.ts';
import { DiskCache } from '../system/disk-cache.ts';
import type { HelmProgram } from '../system/helm-program.ts';
import { orElse } from '../system/or-else.ts';
import { describeChart, type FoundChart } from './find.ts';
import { bestFor, isFixed, isNamedTag, MissingChart, type Pin, pinText } from './pin.ts';
import { digestOfTag, listTags } from './registry.ts';

export const GIVE_CHART = 'put the chart in a folder of --new-charts';
const LOG_IN = `check that \`helm pull\` can get it (\`helm repo add\` and \`helm registry login\` take credentials), or ${GIVE_CHART}`;
const ABSENT = /not found in \S+ index|:[\w.-]+: not found$/;
const UNREACHABLE = /dial tcp|no answer in|tls:|connection reset|HTTP response to HTTPS|EOF$/;

type Env = Record<string, string>;

/** Gets packages from the cache, or with the user's helm from their sources. Each pin has one answer for the whole run. */
export class ChartPuller {
  readonly #cache = new DiskCache('charts');
  readonly #charts = new Map<string, Promise<FoundChart>>();
  readonly #indexes = new Map<string, Promise<{ name: string; env: Env }>>();
  /** By host: how the first pull ended, which the others wait for. */
  readonly #registries = new Map<string, Promise<unknown>>();
  readonly #helm: HelmProgram;
  readonly #isOffline: boolean;
  readonly #limitSeconds: number;

  constructor(helm: HelmProgram, isOffline: boolean, limitSeconds = 120) {
    this.#helm = helm;
    this.#isOffline = isOffline;
    this.#limitSeconds = limitSeconds;
  }

  /** Rejects with a MissingChart. */
  get(pin: Pin): Promise<FoundChart> {
    return cached(this.#charts, keyOf(pin), () =>
      this.#get(pin).catch((error: unknown) => {
        if (!(error instanceof MissingChart || error instanceof InputError)) throw error;
        const mend = error instanceof MissingChart ? error.mend : GIVE_CHART;
        const missing = new MissingChart(`${pinText(pin)}: ${error.message}`, mend);
        throw Object.assign(missing, { identity: keyOf(pin) });
      }),
    );
  }

  async #get(pin: Pin): Promise<FoundChart> {
    if (STAND_IN.test(keyOf(pin)))
      throw new MissingChart('a value in that is unknown', 'give the fleet that value, in `state`');
    if (!/^(https?|oci):\/\/[^\s/]\S*$/.test(pin.repository) || !/^(\/\w[\w.+-]*)+$/.test(`/${pin.name}`))
      throw new MissingChart('that is not the address of a chart', GIVE_CHART);
    const digest = this.#isOffline || pin.digest || isFixed(pin) ? this.#cache.get(keyOf(pin)) : undefined;
    const kept = digest && this.#cache.get(digest.toString());
    if (!kept && this.#isOffline)
      throw new MissingChart('it is not in the cache', `run once without --offline, or ${GIVE_CHART}`);
    const bytes = kept ?? (await (pin.repository.startsWith('oci:') ? this.#inTurn(pin) : this.#fromIndex(pin)));
    const file = path.join(fs.realpathSync(temporaryFolder()), `${path.basename(pin.name)}.tgz`);
    fs.writeFileSync(file, bytes);
    const chart = await describeChart(file, path.basename(file), true);
    if (!chart) throw new MissingChart('its archive holds no chart', GIVE_CHART);
    if (!kept) this.#keep(pin, bytes);
    return { ...chart, shown: `${chart.name}-${chart.version}.tgz` };
  }

  #keep(pin: Pin, bytes: Buffer): void {
    const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
    this.#cache.set(digest, bytes);
    this.#cache.set(keyOf(pin), Buffer.from(digest));
  }

  /** helm chooses from an index as Flux does. */
  async #fromIndex({ repository, name: chart, version }: Pin): Promise<Buffer> {
    const { name, env } = await cached(this.#indexes, repository, () => this.#fetchIndex(repository));
    return this.#pull(`${name}/${chart}`, [`--version=${version}`], env);
  }

  /** `helm pull --repo` would fetch the index for each chart, and without the credentials of `helm repo add`. */
  async #fetchIndex(url: string): Promise<{ name: string; env: Env }> {
    const listed = await this.#run(['repo', 'list', '--output=json']).catch(() => '');
    const added = orElse(() => JSON.parse(listed) as { name: string; url: string }[], []);
    const own = added.find((each) => each.url.replace(/\/+$/, '') === url);
    const env: Env = {
      HELM_REPOSITORY_CACHE: temporaryFolder(),
      ...(!own && { HELM_REPOSITORY_CONFIG: temporaryPath() }),
    };
    if (!own)
      fs.writeFileSync(env.HELM_REPOSITORY_CONFIG!, JSON.stringify({ repositories: [{ name: 'source', url }] }));
    const name = own?.name ?? 'source';
    // helm 3 ends well even if it got no index.
    const said = await this.#run(['repo', 'update', '--', name], env).catch((error: MissingChart) => error.message);
    if (fs.readdirSync(env.HELM_REPOSITORY_CACHE!).length > 0 && !said.includes('Unable to get')) return { name, env };
    throw new MissingChart(/\n\t(.*)/.exec(said)?.[1] ?? said, LOG_IN);
  }

  async #inTurn(pin: Pin): Promise<Buffer> {
    const host = pin.repository.split('/')[2]!;
    const first = this.#registries.has(host) ? await this.#registries.get(host) : undefined;
    if (first instanceof MissingChart && UNREACHABLE.test(first.message)) throw first;
    const pulling = this.#fromRegistry(pin);
    void cached(this.#registries, host, () =>
      pulling.then(
        () => undefined,
        (error: unknown) => error,
      ),
    );
    return pulling;
  }

  async #fromRegistry(pin: Pin): Promise<Buffer> {
    const [url, flags] = [`${pin.repository}/${pin.name}`, pin.isPlainHttp ? ['--plain-http'] : []];
    const pull = (version: string) => this.#pull(url, [...flags, `--version=${version.replaceAll('_', '+')}`]);
    const digest = pin.digest || (isNamedTag(pin) ? await digestOfTag(pin).catch(() => '') : '');
    if (digest) return this.#pull(`${url}@${digest}`, flags);
    if (pin.isTag || /^v?\d+\.\d+\.\d+\S*$/.test(pin.version)) return pull(pin.version);
    const tags = await listTags(pin).catch(() => undefined);
    // Only helm has the credentials for a private registry's tags, and it knows no filter.
    if (!tags && pin.filter) throw new MissingChart('its tags cannot be listed for semverFilter', GIVE_CHART);
    // The space keeps helm from taking `1.2` for a tag.
    if (!tags) return pull(`${pin.version || '*'} `);
    const versions = tags.filter((tag) => isFixed({ ...pin, version: tag })).map((version) => ({ version }));
    const best = bestFor(pin, versions);
    if (!best) throw new MissingChart('the source has no such version');
    return pull(best.version);
  }

  async #pull(chart: string, flags: string[], env?: Env): Promise<Buffer> {
    const folder = temporaryFolder();
    await this.#run(['pull', `--destination=${folder}`, ...flags, '--', chart], env);
    const [file] = fs.readdirSync(folder);
    if (file === undefined) throw new MissingChart('helm pull gave no file', LOG_IN);
    return fs.readFileSync(path.join(folder, file));
  }

  async #run(args: string[], env: Env = {}): Promise<string> {
    const { failed, timedOut, stdout, stderr } = await execa(await this.#helm.path(), args, {
      ...{ env: { ...env, KUBECONFIG: '/dev/null' }, stdin: 'ignore', reject: false },
      ...{ timeout: this.#limitSeconds * 1000, killSignal: 'SIGKILL' },
    } as const);
    if (!failed) return stdout;
    const said = (/\n\t(.*)/.exec(stdout)?.[1] ?? stderr.split(/^Error: /m).at(-1)!).trim();
    if (ABSENT.test(said)) throw new MissingChart('the source has no such version');
    if (said.endsWith('invalid tag') && args.at(-1)!.includes('@'))
      throw new MissingChart('this helm cannot pull by a digest', `use helm 3.17 or later, or ${GIVE_CHART}`);
    throw new MissingChart(timedOut ? `no answer in ${this.#limitSeconds} s` : clip(said, 300), LOG_IN);
  }
}

function keyOf({ repository, name, version, isTag, filter, digest }: Pin): string {
  return JSON.stringify([`${repository}/${name}`, digest || version, !isTag && (filter ?? '')]);
}
