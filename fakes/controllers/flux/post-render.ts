import { isCrd } from '../../cluster/types/seed.ts';
import { shareDocuments } from '../../encoding/documents.ts';
import { inYamlOrder, toYaml } from '../../encoding/yaml-write.ts';
import { goJson } from '../../go/json.ts';
import type { Context } from '../../helm/engine/action.ts';
import { hookOf } from '../../helm/engine/hooks.ts';
import { type Rendered, sections } from '../../helm/engine/render.ts';
import { at, entries, isObject, type JsonObject, type KubeObject } from '../../values/json.ts';
import { objectAt, objectsAt, textAt } from '../../values/paths.ts';
import { TextMemo } from '../../values/text-memo.ts';
import { FLUX_GROUP } from './helm-release.ts';
import { kustomizeObjects } from './kustomize-objects.ts';

/** Runs the real kustomize on a manifest, with the `kustomize` of one post-renderer. */
export type Kustomize = (manifest: string, settings: JsonObject) => Promise<string>;

/** The output of a template, and its path. */
interface Part {
  source: string;
  text: string;
}

/** By the object and what is added to it. Most objects are the same in the next revision. */
const WRITTEN = new WeakMap<KubeObject, TextMemo<{ marked: KubeObject; text: string }>>();

/**
 * Flux passes each render through kustomize, for its post-renderers, `commonMetadata` and its own labels. helm stores the
 * result. With helm 4 the hooks pass through too, and only the result says which objects are hooks.
 */
export async function postRender(
  release: KubeObject,
  rendered: Rendered,
  helm: Context,
  kustomize: Kustomize,
): Promise<Rendered> {
  const strategy = helm.major === 3 ? 'nohooks' : textAt(release, 'spec.postRenderStrategy') || 'combined';
  const own = sections(rendered.manifest ?? '').map((section) => {
    const [head = '', source = ''] = /^---\n# Source: (.*)\n/.exec(section) ?? [];
    return { source, text: section.slice(head.length) };
  });
  const ofHooks = (rendered.hooks ?? []).map(({ path, manifest }) => ({ source: path, text: manifest }));
  const passes = strategy === 'combined' ? [[...own, ...ofHooks]] : strategy === 'nohooks' ? [own] : [own, ofHooks];

  const labels = { ...objectAt(release, 'spec.commonMetadata.labels'), ...originLabels(release) };
  const annotations = objectAt(release, 'spec.commonMetadata.annotations');
  const added = goJson([labels, annotations]);
  const hooks = strategy === 'nohooks' ? [...(rendered.hooks ?? [])] : [];
  const [texts, objects]: [string[], KubeObject[]] = [[], []];
  for (const parts of passes)
    for (const { source, object } of await patched(parts, release, kustomize)) {
      if (!WRITTEN.has(object)) WRITTEN.set(object, new TextMemo());
      const { marked, text } = WRITTEN.get(object)!.get(added, () => {
        const marked = inYamlOrder(withMetadata(object, labels, annotations));
        return { marked, text: toYaml(marked) };
      });
      const isHook = strategy !== 'nohooks' && at(object.metadata, 'annotations', 'helm.sh/hook') !== undefined;
      if (isHook) hooks.push(...hookOf(helm, source, text));
      else {
        texts.push(`---\n# Source: ${source}\n`, text);
        objects.push(marked);
      }
    }
  const manifest = texts.join('');
  shareDocuments(manifest, objects);
  return { ...rendered, manifest: manifest || undefined, hooks: hooks.length > 0 ? hooks : undefined };
}

/** The objects of some templates once the release's post-renderers have run. */
async function patched(parts: Part[], release: KubeObject, kustomize: Kustomize) {
  const ids = new Set<string>();
  const given = parts.flatMap(({ source, text }) =>
    kustomizeObjects(text, source, ids).map((object) => ({ source, object })),
  );
  const renderers = objectsAt(release, 'spec.postRenderers')
    .map((each) => each.kustomize)
    .filter(isObject);
  if (renderers.length === 0 || given.length === 0) return given;

  let text = parts.map((part) => part.text).join('\n---\n');
  for (const settings of renderers) text = await kustomize(text, settings);
  const keyOf = ({ kind, metadata }: KubeObject) => `${kind}/${metadata.name}`;
  const sources = new Map(given.map(({ source, object }) => [keyOf(object), source]));
  const unknown = 'post-renderer';
  return kustomizeObjects(text, unknown, new Set()).map((object) => ({
    source: sources.get(keyOf(object)) ?? unknown,
    object,
  }));
}

/** Of a chart's `crds` folders Flux applies only the CRDs. */
export function crdsFor(release: KubeObject, objects: KubeObject[]): KubeObject[] {
  return objects.filter(isCrd).map((crd) => withMetadata(crd, originLabels(release), {}));
}

function originLabels({ metadata: { name, namespace } }: KubeObject): JsonObject {
  return { [`${FLUX_GROUP}/name`]: name, [`${FLUX_GROUP}/namespace`]: namespace };
}

function withMetadata(object: KubeObject, labels: JsonObject, annotations: JsonObject): KubeObject {
  const added = Object.entries({ labels, annotations })
    .filter(([, more]) => entries(more).length > 0)
    .map(([key, more]) => [key, { ...objectAt(object, `metadata.${key}`), ...more }] as const);
  return { ...object, metadata: { ...object.metadata, ...Object.fromEntries(added) } };
}
