import { type Api, find, type ResourceType, typeName } from '../api.ts';
import { objectAt, objectsAt, textAt, textsAt, valueAt } from '../../values/paths.ts';
import { isObject, type JsonObject, type KubeObject } from '../../values/json.ts';
import { CRDS } from './built-in.ts';
import { compareVersions, guessSingular, type ServedType } from './served.ts';

/** A CRD's names. A fixture may give no more than `metadata.name`. */
export function namesOf(crd: KubeObject): Pick<ResourceType, 'group' | 'plural' | 'kind' | 'singular'> {
  const [first = '', ...rest] = textAt(crd, 'metadata.name').split('.');
  const plural = textAt(crd, 'spec.names.plural') || first;
  const kind = textAt(crd, 'spec.names.kind') || guessSingular(plural).replace(/^./, (letter) => letter.toUpperCase());
  const singular = textAt(crd, 'spec.names.singular') || kind.toLowerCase();
  return { group: textAt(crd, 'spec.group') || rest.join('.'), plural, kind, singular };
}

/** Undefined for a built-in type. */
export function crdOf(api: Api, type: ResourceType | undefined): KubeObject | undefined {
  return type?.custom ? find(api, { type: CRDS, namespace: undefined, name: typeName(type) }) : undefined;
}

/** The versions that a CRD serves. */
export function typesOf(crd: KubeObject): ServedType[] {
  const [names, storage] = [namesOf(crd), storageVersionOf(crd)];
  return objectsAt(crd, 'spec.versions')
    .filter(({ served }) => served !== false)
    .map((version) => ({
      ...names,
      version: textAt(version, 'name'),
      shortNames: textsAt(crd, 'spec.names.shortNames'),
      categories: textsAt(crd, 'spec.names.categories'),
      namespaced: textAt(crd, 'spec.scope') !== 'Cluster',
      verbs: CUSTOM_VERBS,
      subresources: ['status', 'scale'].filter((name) => isObject(valueAt(version, `subresources.${name}`))),
      custom: true,
      deprecation: version.deprecated === true ? deprecationOf(crd, version) : undefined,
      printerColumns: columnsOf(version),
      schema: schemaIn(version),
      storage:
        storage && storage !== version ? { version: textAt(storage, 'name'), schema: schemaIn(storage) } : undefined,
      selectableFields: objectsAt(version, 'selectableFields').map((field) => textAt(field, 'jsonPath').slice(1)),
      scale: objectAt(version, 'subresources.scale'),
      convertedByWebhook: textAt(crd, 'spec.conversion.strategy') === 'Webhook',
    }));
}

export function storageVersionOf(crd: KubeObject): JsonObject | undefined {
  return objectsAt(crd, 'spec.versions').find(({ storage }) => storage);
}

const CUSTOM_VERBS = ['delete', 'deletecollection', 'get', 'list', 'patch', 'create', 'update', 'watch'];

function schemaIn(version: JsonObject): JsonObject | undefined {
  const schema = valueAt(version, 'schema.openAPIV3Schema');
  return isObject(schema) ? schema : undefined;
}

function deprecationOf(crd: KubeObject, version: JsonObject): string {
  const { group, kind } = namesOf(crd);
  const name = textAt(version, 'name');
  const current = objectsAt(crd, 'spec.versions').filter(({ served, deprecated }) => served !== false && !deprecated);
  const [newest] = current.map((other) => textAt(other, 'name')).sort(compareVersions);
  const advice = newest && compareVersions(newest, name) < 0 ? `; use ${group}/${newest} ${kind}` : '';
  return textAt(version, 'deprecationWarning') || `${group}/${name} ${kind} is deprecated${advice}`;
}

function columnsOf(version: JsonObject): ResourceType['printerColumns'] {
  const columns = objectsAt(version, 'additionalPrinterColumns').map((column) => ({
    name: textAt(column, 'name'),
    type: textAt(column, 'type'),
    jsonPath: textAt(column, 'jsonPath'),
    priority: typeof column.priority === 'number' ? column.priority : undefined,
  }));
  return columns.length > 0 ? columns : undefined;
}
