import { type Address, apiVersionOf, type Discovery, splitApiVersion, typeName } from '../../cluster/api.ts';
import { aggregate } from '../../cluster/refusals.ts';
import { isRemoved } from '../../cluster/types/built-in.ts';
import { minorOf } from '../../cluster/types/server.ts';
import { DocumentError } from '../../encoding/document-error.ts';
import { sharedDocuments } from '../../encoding/documents.ts';
import { NotModelled } from '../../values/errors.ts';
import { isObject, type JsonObject, type KubeObject } from '../../values/json.ts';
import type { Context, Resource } from './action.ts';
import { HelmError } from './errors.ts';

export const KEEP_POLICY = 'helm.sh/resource-policy';

const KEPT_THEIR_FIELDS =
  /^(apiregistration|batch|coordination|policy|rbac|scheduling|storage)\b|^(apps|autoscaling)\/.*beta2$/;

export function manifestObjects(manifest = ''): KubeObject[] {
  try {
    const documents = sharedDocuments(manifest).filter(isObject);
    return documents.flatMap((object) =>
      Array.isArray(object.items) ? (object.items as JsonObject[]) : [object],
    ) as KubeObject[];
  } catch (error) {
    throw error instanceof DocumentError
      ? new HelmError(`error parsing : error converting YAML to JSON: ${error.message}`)
      : error;
  }
}

export function resourcesOf(context: Context, given: KubeObject[]): Resource[] {
  const { api, imply, namespace: fallback } = context;
  const objects = context.allowsRemovedApis ? given.flatMap((object) => asServedNow(api.types, object)) : given;
  const problems: string[] = [];
  const resources = objects.flatMap((object) => {
    const { apiVersion, kind, metadata } = object as Partial<KubeObject>;
    if (!apiVersion || !kind || !(metadata?.name || (metadata?.generateName && metadata.annotations?.['helm.sh/hook'])))
      throw new NotModelled('a chart object with no apiVersion, kind or name');
    imply?.(apiVersion, kind);
    const type = api.types.forKind(apiVersion, kind);
    if (type === undefined) {
      if (api.types.advertised().includes(`${apiVersion}/${kind}`))
        throw new NotModelled(`${kind} in ${apiVersion}, which only the real cluster serves`);
      problems.push(
        `resource mapping not found for name: "${metadata.name}" namespace: "${metadata.namespace ?? ''}" from "": ` +
          `no matches for kind "${kind}" in version "${apiVersion}"\nensure CRDs are installed first`,
      );
      return [];
    }
    const namespace = type.namespaced ? metadata.namespace || fallback : undefined;
    return [
      { type, namespace, name: metadata.name ?? '', object: { ...object, metadata: { ...metadata, namespace } } },
    ];
  });
  if (problems.length > 0) throw new HelmError(aggregate(problems));
  return resources;
}

/** What has become of an object that was made through a removed API. One whose fields have changed since is left out. */
function asServedNow(types: Discovery, object: KubeObject): KubeObject[] {
  const { apiVersion, kind } = object;
  if (types.forKind(apiVersion, kind) || !isRemoved(apiVersion, kind, minorOf(types.server))) return [object];
  const successor = types.all().find((type) => type.kind === kind && type.group === splitApiVersion(apiVersion).group);
  return successor && KEPT_THEIR_FIELDS.test(apiVersion) ? [{ ...object, apiVersion: apiVersionOf(successor) }] : [];
}

export const keyOf = ({ type, namespace, name }: Address): string => `${typeName(type)}/${namespace}/${name}`;
