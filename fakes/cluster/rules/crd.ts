import { objectsAt, textAt, textsAt, valueAt, withDefaults, withValues } from '../paths.ts';
import { cause, type Cause } from '../refusals.ts';
import { at, entries, isObject, type Json, type KubeObject } from '../value.ts';
import { immutable, when, type Rules } from './rules.ts';

const ONE_STORAGE = 'must have exactly one version marked as storage version';

// The API server's own controllers accept and establish a CRD within moments; here it is so at once.
export const crd: Rules = {
  generation: true,
  conditional: true,
  created: (object, { time }) =>
    withDefaults(accepted(object), {
      'status.conditions': [
        {
          type: 'NamesAccepted',
          status: 'True',
          lastTransitionTime: time,
          reason: 'NoConflicts',
          message: 'no conflicts found',
        },
        {
          type: 'Established',
          status: 'True',
          lastTransitionTime: time,
          reason: 'InitialNamesAccepted',
          message: 'the initial names have been accepted',
        },
      ],
    }),
  updated: accepted,
  validate(object) {
    const versions = objectsAt(object, 'spec.versions');
    const stored = textsAt(object, 'status.storedVersions');
    const { name } = object.metadata;
    const [plural, group] = [textAt(object, 'spec.names.plural'), textAt(object, 'spec.group')];
    return [
      ...when(
        name !== `${plural}.${group}`,
        cause.invalid('metadata.name', name, 'must be spec.names.plural+"."+spec.group'),
      ),
      ...when(
        group && !group.includes('.'),
        cause.invalid('spec.group', group, 'should be a domain with at least one dot'),
      ),
      ...versions.flatMap((version, i) => {
        const schema = valueAt(version, 'schema.openAPIV3Schema');
        // The server moves a schema that all the versions share to the place that it had in v1beta1.
        const path =
          versions.length === 1 && schema
            ? 'spec.validation.openAPIV3Schema'
            : `spec.versions[${i}].schema.openAPIV3Schema`;
        return schema ? untyped(schema, path, 'at the root') : [cause.required(path, 'schemas are required')];
      }),
      ...when(storageVersions(object).length !== 1, cause.invalid('spec.versions', versions, ONE_STORAGE)),
      ...['spec.names.plural', 'spec.names.kind']
        .filter((path) => !valueAt(object, path))
        .map((path) => cause.required(path)),
      ...stored.flatMap((version, i) =>
        when(
          !versions.some(({ name }) => name === version),
          cause.invalid(`status.storedVersions[${i}]`, version, dropped(version)),
        ),
      ),
      ...storageVersions(object)
        .filter((version) => !stored.includes(version))
        .map((version) => cause.invalid('status.storedVersions', stored, `must have the storage version ${version}`)),
    ];
  },
  validateUpdate: (object, old) =>
    immutable(object, old, 'spec.scope', 'spec.names.kind', 'spec.group', 'spec.names.plural'),
};

function accepted(object: KubeObject): KubeObject {
  const stored = new Set([...textsAt(object, 'status.storedVersions'), ...storageVersions(object).slice(0, 1)]);
  return withValues(object, {
    'status.acceptedNames': valueAt(object, 'spec.names'),
    'status.storedVersions': [...stored],
  });
}

function storageVersions(object: KubeObject): string[] {
  return objectsAt(object, 'spec.versions').flatMap((version) => (version.storage ? textAt(version, 'name') : []));
}

function dropped(version: string): string {
  return `missing from spec.versions; ${version} was previously a storage version, and must remain in spec.versions until a storage migration ensures no data remains persisted in ${version} and removes ${version} from status.storedVersions`;
}

function untyped(schema: Json, path: string, where: string): Cause[] {
  const open = at(schema, 'x-kubernetes-preserve-unknown-fields') ?? at(schema, 'x-kubernetes-int-or-string');
  const [properties, items] = [at(schema, 'properties'), at(schema, 'items')];
  return [
    ...(isObject(properties) ? entries(properties) : []).flatMap(([key, field]) =>
      untyped(field, `${path}.properties[${key}]`, 'for specified object fields'),
    ),
    ...(items ? untyped(items, `${path}.items`, 'for specified array items') : []),
    ...when(at(schema, 'type') === 'array' && !items, cause.required(`${path}.items`, 'must be specified')),
    ...when(!at(schema, 'type') && !open, cause.required(`${path}.type`, `must not be empty ${where}`)),
  ];
}
