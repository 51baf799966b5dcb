import { schemaOf } from '../../../cluster/schema/of-type.ts';
import { fieldSchema, type Schema } from '../../../cluster/schema/schema.ts';
import type { ServedType } from '../../../cluster/types/served.ts';
import { entries, isObject, type Json, type KubeObject } from '../../../values/json.ts';
import { valueAt } from '../../../values/paths.ts';

const REFERENCE = 'apiVersion kind name namespace';
const ACTION = 'disableHooks disableWait disableWaitForJobs serverSideApply timeout';
const DEPLOYMENT = `${ACTION} crds disableOpenAPIValidation disableSchemaValidation disableTakeOwnership remediation strategy`;

/** The fields of a spec in Flux 2.9, by API version and kind, and then by the path of the map or list that holds them. */
const SPEC_FIELDS: Record<string, Record<string, string>> = {
  'helm.toolkit.fluxcd.io/v2 HelmRelease': {
    spec: `chart chartRef commonMetadata dependsOn driftDetection healthCheckExprs install interval kubeConfig maxHistory
      persistentClient postRenderStrategy postRenderers releaseName rollback serviceAccountName storageNamespace suspend
      targetNamespace test timeout uninstall upgrade values valuesFrom waitStrategy`,
    'spec.chart': 'metadata spec',
    'spec.chart.spec': 'chart ignoreMissingValuesFiles interval reconcileStrategy sourceRef valuesFiles verify version',
    'spec.chart.spec.sourceRef': REFERENCE,
    'spec.chartRef': REFERENCE,
    'spec.dependsOn': 'name namespace readyExpr',
    'spec.driftDetection': 'ignore mode',
    'spec.install': `${DEPLOYMENT} createNamespace replace skipCRDs`,
    'spec.install.remediation': 'ignoreTestFailures remediateLastFailure retries',
    'spec.rollback': `${ACTION} cleanupOnFail force recreate`,
    'spec.uninstall': 'deletionPropagation disableHooks disableWait keepHistory timeout',
    'spec.upgrade': `${DEPLOYMENT} chartNameChangeStrategy cleanupOnFail force preserveValues`,
    'spec.upgrade.remediation': 'ignoreTestFailures remediateLastFailure retries strategy',
    'spec.valuesFrom': 'kind literal name optional targetPath valuesKey',
  },
  'kustomize.toolkit.fluxcd.io/v1 Kustomization': {
    spec: `buildMetadata commonMetadata components decryption deletionPolicy dependsOn force healthCheckExprs healthChecks
      ignore ignoreMissingComponents images interval kubeConfig namePrefix nameSuffix patches path postBuild prune
      retryInterval serviceAccountName sourceRef suspend targetNamespace timeout wait`,
    'spec.decryption': 'provider secretRef serviceAccountName',
    'spec.dependsOn': 'name namespace readyExpr',
    'spec.healthChecks': REFERENCE,
    'spec.patches': 'patch target',
    'spec.postBuild': 'substitute substituteFrom substituteStrategy',
    'spec.postBuild.substituteFrom': 'kind name optional',
    'spec.sourceRef': REFERENCE,
  },
};

/** The paths of the fields that Flux's own CRD lacks. Most repositories do not hold those CRDs, so the server here takes any. */
export function unknownFluxFields(type: ServedType, object: KubeObject): string[] {
  if (type.schema?.properties?.spec?.properties) return [];
  return Object.entries(SPEC_FIELDS[`${object.apiVersion} ${object.kind}`] ?? {}).flatMap(([path, known]) =>
    [valueAt(object, path)]
      .flat()
      .flatMap((holder) => (isObject(holder) ? Object.keys(holder) : []))
      .flatMap((key) => (known.split(/\s+/).includes(key) ? [] : `${path}.${key}`)),
  );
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
