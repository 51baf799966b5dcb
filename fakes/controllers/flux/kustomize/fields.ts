import { schemaOf } from '../../../cluster/schema/of-type.ts';
import { fieldSchema, type Schema } from '../../../cluster/schema/schema.ts';
import type { ServedType } from '../../../cluster/types/served.ts';
import { entries, isObject, type Json, type KubeObject } from '../../../values/json.ts';
import { objectAt } from '../../../values/paths.ts';

/** The fields of a spec in Flux 2.9, by API version and kind. */
const SPEC_FIELDS: Record<string, string> = {
  'helm.toolkit.fluxcd.io/v2 HelmRelease': `chart chartRef commonMetadata dependsOn driftDetection healthCheckExprs install
    interval kubeConfig maxHistory persistentClient postRenderStrategy postRenderers releaseName rollback serviceAccountName
    storageNamespace suspend targetNamespace test timeout uninstall upgrade values valuesFrom waitStrategy`,
  'kustomize.toolkit.fluxcd.io/v1 Kustomization': `buildMetadata commonMetadata components decryption deletionPolicy dependsOn
    force healthCheckExprs healthChecks ignore ignoreMissingComponents images interval kubeConfig namePrefix nameSuffix patches
    path postBuild prune retryInterval serviceAccountName sourceRef suspend targetNamespace timeout wait`,
};

/** The first field of a spec that Flux's own CRD lacks. Most repositories do not hold those CRDs, so the server here takes any. */
export function unknownFluxField(type: ServedType, object: KubeObject): string | undefined {
  const known = SPEC_FIELDS[`${object.apiVersion} ${object.kind}`]?.split(/\s+/);
  if (!known || type.schema?.properties?.spec?.properties) return undefined;
  return Object.keys(objectAt(object, 'spec')).find((key) => !known.includes(key));
}

/** Flux sends most built-in kinds through their Go types, which silently drops the fields that those lack. */
export function normalized(type: ServedType, object: KubeObject): KubeObject {
  const isKept = type.custom || /^((Cluster)?Role|CustomResourceDefinition|APIService)$/.test(type.kind);
  return isKept ? object : (declared(schemaOf(type), object) as KubeObject);
}

function declared(schema: Schema | undefined, value: Json): Json {
  if (Array.isArray(value)) return value.map((item) => declared(schema?.items, item));
  if (!isObject(value) || !schema?.properties || schema.additionalProperties) return value;
  const known = entries(value).filter(
    ([key]) => fieldSchema(schema, key) || schema['x-kubernetes-preserve-unknown-fields'],
  );
  return Object.fromEntries(known.map(([key, item]) => [key, declared(fieldSchema(schema, key), item)]));
}
