import fs from 'node:fs';
import path from 'node:path';
import { type SourceRef, sourceRefAt } from '../../fakes/controllers/flux/helm-release.ts';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { onBadInput } from '../../fakes/values/errors.ts';
import type { JsonObject, KubeObject } from '../../fakes/values/json.ts';
import { objectsAt, textAt, textsAt } from '../../fakes/values/paths.ts';
import { checkOutRevision } from '../charts/git.ts';
import type { FindObject, SourceFiles } from '../charts/repository.ts';
import { cached } from '../system/cached.ts';
import { temporaryFolder } from '../system/cleanup.ts';
import type { Foreign } from './revision.ts';
import { matcherOf, SourceTree } from './source-tree.ts';

/** The repository's files at one revision. */
export interface Checkout extends SourceFiles {
  /** The root of the user's working tree. */
  top: string;
  remotes: string[];
  /** What git ignores there. */
  untracked?: Set<string>;
}

export type Source = { tree: SourceTree; prefix: string } | Foreign;

/** Says which files each of Flux's sources holds at one revision. */
export class Sources {
  /** The fleet's ArtifactGenerators. An ExternalArtifact is in no manifest, so it cannot be found by its name. */
  generators: KubeObject[] = [];
  readonly #checkout: Checkout;
  readonly #trees = new Map<string, SourceTree>();
  readonly #artifacts = new Map<string, Source>();

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  /** `own` is the source of the fleet's root. It is always this revision, since that is what the user asks about. */
  async open(reference: SourceRef, own: SourceRef, find: FindObject, within: string[] = []): Promise<Source> {
    const { kind, namespace, name } = reference;
    if (kind === 'ExternalArtifact') return this.#generate(reference, own, find, within);
    const source = find(kind, namespace, name);
    const { top, remotes, untracked } = this.#checkout;
    const rules = textAt(source, 'spec.ignore');
    const included = objectsAt(source, 'spec.include').map((each) => {
      const name = textAt(each, 'repository.name');
      return { name, folder: path.join(textAt(each, 'toPath') || name, '.') };
    });
    const at = ({ folder, prefix }: SourceFiles) => {
      const make = () => new SourceTree(folder, { rules, included, untracked: folder === top ? untracked : undefined });
      return { tree: cached(this.#trees, stringifyJson([folder, rules, included]), make), prefix };
    };
    if (!source || (kind === own.kind && namespace === own.namespace && name === own.name)) return at(this.#checkout);
    const ref = ['digest', 'commit', 'name', 'semver', 'tag', 'branch'].find((key) =>
      textAt(source, `spec.ref.${key}`),
    );
    const [url, version] = [urlOf(source), textAt(source, `spec.ref.${ref}`)];
    const foreign = { foreign: ref ? `${url} at ${ref} ${version}` : url };
    if (![urlOf(find(own.kind, own.namespace, own.name)), ...remotes].map(plainUrl).includes(plainUrl(url)))
      return foreign;
    const pin =
      ref === 'tag' ? `refs/tags/${version}` : ref === 'commit' || version.startsWith('refs/tags/') ? version : '';
    if (!pin) return at(this.#checkout);
    const folder = await checkOutRevision(top, pin).catch(onBadInput(() => undefined));
    // An image's tag, such as `latest`, need not be one of git's.
    return folder ? at({ folder, prefix: `${version}:` }) : kind === 'GitRepository' ? foreign : at(this.#checkout);
  }

  async #generate({ namespace, name }: SourceRef, own: SourceRef, find: FindObject, within: string[]): Promise<Source> {
    const artifactIn = (generator?: KubeObject) =>
      objectsAt(generator, 'spec.artifacts').find((each) => each.name === name);
    const generator = this.generators.find((each) => each.metadata.namespace === namespace && artifactIn(each));
    const title = `ExternalArtifact ${namespace}/${name}`;
    if (!generator || within.includes(title)) return { foreign: title };
    const copies: { copy: JsonObject; source: Source }[] = [];
    for (const copy of objectsAt(artifactIn(generator), 'copy')) {
      const alias = objectsAt(generator, 'spec.sources').find((each) =>
        textAt(copy, 'from').startsWith(`@${textAt(each, 'alias')}/`),
      );
      const reference = sourceRefAt({ metadata: { namespace }, alias }, 'alias');
      const isPlain = alias && /^(Overwrite)?$/.test(textAt(copy, 'strategy')) && reference.kind !== 'HelmChart';
      copies.push({
        copy,
        source: isPlain ? await this.open(reference, own, find, [...within, title]) : { foreign: stringifyJson(copy) },
      });
    }
    const foreign = copies.flatMap(({ source }) => ('foreign' in source ? source.foreign : []));
    if (foreign.length > 0) return { foreign: `${title} from ${[...new Set(foreign)].join(' and ')}` };
    const ours = copies.flatMap(({ copy, source }) => ('tree' in source ? { copy, tree: source.tree } : []));
    return cached(this.#artifacts, stringifyJson(ours.map(({ copy, tree }) => [copy, tree.folder])), () => {
      const [folder, origins] = [fs.realpathSync(temporaryFolder()), new Map<string, string>()];
      for (const { copy, tree } of ours)
        for (const [file, target] of copiedFiles(copy, tree)) {
          fs.cpSync(path.join(tree.folder, file), path.join(folder, target));
          origins.set(target, tree.shown(file));
        }
      return { tree: new SourceTree(folder, { rules: '!*', origins }), prefix: this.#checkout.prefix };
    });
  }
}

/** As `cp -r` does: a folder is copied into the target, and the matches of a pattern keep their paths below its fixed part. */
function copiedFiles(copy: JsonObject, tree: SourceTree): [string, string][] {
  const inside = (field: string) => path.join('.', path.join('/', textAt(copy, field).replace(/^@[^/]*/, '')), '.');
  const [from, to] = [inside('from'), inside('to')];
  const fixed = /[*?[]/.test(from) ? path.dirname(from.replace(/[*?[].*/, '*')) : undefined;
  const [isMatch, excluded] = [matcherOf(`/${from}`), textsAt(copy, 'exclude').map(matcherOf)];
  const isRenamed = tree.kindOf(from) === 'file' && !textAt(copy, 'to').endsWith('/');
  const files = tree.filesUnder(fixed ?? from).filter((file) => !fixed || isMatch(file));
  return files.flatMap((file): [string, string][] => {
    const below = path.relative(fixed ?? path.dirname(from), file);
    return excluded.some((matches) => matches(file) || matches(below))
      ? []
      : [[file, isRenamed ? to : path.join(to, below)]];
  });
}

function urlOf(source: KubeObject | undefined): string {
  return textAt(source, 'spec.url') || `${textAt(source, 'spec.endpoint')}/${textAt(source, 'spec.bucketName')}`;
}

/** The same for a repository's https, ssh and scp-like addresses. */
function plainUrl(url: string): string {
  return url
    .toLowerCase()
    .replace(/^(\w+:\/\/)?([^@/]*@)?|(\.git)?\/*$/g, '')
    .replace(/:(\d+\/)?/, '/');
}
