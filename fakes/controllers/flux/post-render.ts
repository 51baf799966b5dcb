import { isCrd } from '../../cluster/types/seed.ts';
import { parseDocuments } from '../../encoding/documents.ts';
import { toYaml } from '../../encoding/yaml-write.ts';
import { HelmError } from '../../helm/engine/errors.ts';
import { type Rendered, sections } from '../../helm/engine/render.ts';
import { manifestObjects } from '../../helm/engine/resources.ts';
import { entries, type JsonObject, type KubeObject } from '../../values/json.ts';
import { objectAt, textAt } from '../../values/paths.ts';
import { FLUX_GROUP } from './helm-release.ts';

/**
 * Flux passes each render through kustomize, to add its labels and `commonMetadata`, and helm stores the result.
 * Kustomize is stricter than helm: it refuses a key or an object that comes twice.
 */
export function postRender(release: KubeObject, rendered: Rendered, major: 3 | 4): Rendered {
  const labels = { ...objectAt(release, 'spec.commonMetadata.labels'), ...originLabels(release) };
  const annotations = objectAt(release, 'spec.commonMetadata.annotations');
  const rewrite = (text: string, source: string, ids: Set<string>) => {
    const objects = manifestObjects(text);
    parseDocuments(text, ({ key }) => refuse(`${source}: mapping key "${key}" already defined`));
    for (const { apiVersion, kind, metadata } of objects) {
      const id = [apiVersion, kind, textAt(metadata, 'namespace') || 'default', textAt(metadata, 'name')].join('/');
      if (ids.has(id))
        refuse(`${source}: may not add resource with an already registered id: ${kind} ${metadata.name}`);
      ids.add(id);
    }
    return objects.map((object) => toYaml(withMetadata(object, labels, annotations))).join('---\n');
  };

  const ids = new Set<string>();
  const manifest = sections(rendered.manifest ?? '').map((section) => {
    const [head = '', source = ''] = /^---\n# Source: (.*)\n/.exec(section) ?? [];
    return head + rewrite(section.slice(head.length), source, ids);
  });
  const strategy = textAt(release, 'spec.postRenderStrategy') || (major === 3 ? 'nohooks' : 'combined');
  const hookIds = strategy === 'combined' ? ids : new Set<string>();
  const hooks = rendered.hooks?.map((hook) =>
    strategy === 'nohooks' ? hook : { ...hook, manifest: rewrite(hook.manifest, hook.path, hookIds) },
  );
  return { ...rendered, manifest: manifest.join('') || undefined, hooks };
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

function refuse(why: string): never {
  throw new HelmError(`error while running post render on files: ${why}`);
}
