import { sortedEntries } from '../../../go/order.ts';
import { at, isObject, type Json, type JsonObject, type KubeObject } from '../../../values/json.ts';
import { objectAt, objectsAt, textAt, textsAt, valueAt, withValues } from '../../../values/paths.ts';
import { dns1035LabelErrors } from '../../names.ts';
import { cause } from '../../refusals.ts';
import { typeOf } from '../../schema/validate.ts';
import { isImplied } from '../../types/implied.ts';
import { type Causes, each, immutable, under } from '../checks/causes.ts';
import { eachSpelled, oneOf, required, spelled, within } from '../checks/fields.ts';
import type { Rules } from '../rules.ts';
import { isWaiting, withConditions } from './crd-names.ts';
import { clientCauses } from './webhooks.ts';

const APPROVAL = 'api-approved.kubernetes.io';
const ONE_STORAGE = 'must have exactly one version marked as storage version';

const TYPES = ['array', 'boolean', 'integer', 'number', 'object', 'string'];

export const crd: Rules = {
  generation: true,
  conditional: true,
  created: (object, write) => withConditions(accepted(object), write),
  updated(given, old, write) {
    // The storage version of an implied CRD was only a guess.
    const object = accepted(isImplied(old) ? withValues(given, { 'status.storedVersions': [] }) : given);
    return isWaiting(old) ? withConditions(object, write) : object;
  },
  validate(object) {
    const versions = objectsAt(object, 'spec.versions');
    const stored = textsAt(object, 'status.storedVersions');
    const { name } = object.metadata;
    const [plural, group] = [textAt(object, 'spec.names.plural'), textAt(object, 'spec.group')];
    return [
      name !== `${plural}.${group}` && cause.invalid('metadata.name', name, 'must be spec.names.plural+"."+spec.group'),
      group && !group.includes('.') && cause.invalid('spec.group', group, 'should be a domain with at least one dot'),
      versions.map((version, i) => {
        const schema = valueAt(version, 'schema.openAPIV3Schema');
        // The server moves a schema that all the versions share to the place that it had in v1beta1.
        const path =
          versions.length === 1 && schema
            ? 'spec.validation.openAPIV3Schema'
            : `spec.versions[${i}].schema.openAPIV3Schema`;
        return schema ? schemaCauses(schema, path, 'at the root') : [cause.required(path, 'schemas are required')];
      }),
      each(object, 'spec.versions', (version) => spelled(version, 'name', dns1035LabelErrors)),
      new Set(versions.map(({ name }) => name)).size < versions.length &&
        cause.invalid('spec.versions', versions, 'must contain unique version names'),
      storageVersions(object).length !== 1 && cause.invalid('spec.versions', versions, ONE_STORAGE),
      required(object, 'spec.names.plural', 'spec.names.kind'),
      eachSpelled(object, 'spec.names.shortNames', dns1035LabelErrors),
      versions.map((version, i) =>
        under(
          versions.length === 1 ? 'spec' : `spec.versions[${i}]`,
          each(version, 'additionalPrinterColumns', columnCauses),
        ),
      ),
      /(^|\.)(k8s|kubernetes)\.io$/.test(group) &&
        !object.metadata.annotations?.[APPROVAL] &&
        cause.required(
          `metadata.annotations[${APPROVAL}]`,
          `protected groups must have approval annotation "${APPROVAL}", see https://github.com/kubernetes/enhancements/pull/1111`,
        ),
      within(object, 'spec.conversion', conversionCauses),
      valueAt(object, 'spec.preserveUnknownFields') &&
        cause.invalid(
          'spec.preserveUnknownFields',
          true,
          'cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead',
        ),
      stored.map(
        (version, i) =>
          !versions.some(({ name }) => name === version) &&
          cause.invalid(`status.storedVersions[${i}]`, version, dropped(version)),
      ),
      storageVersions(object)
        .filter((version) => !stored.includes(version))
        .map((version) => cause.invalid('status.storedVersions', stored, `must have the storage version ${version}`)),
    ];
  },
  validateUpdate: (object, old) => [
    !isImplied(old) && immutable(object, old, 'spec.scope'),
    immutable(object, old, 'spec.names.kind', 'spec.group', 'spec.names.plural'),
  ],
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

function columnCauses({ type, jsonPath }: JsonObject): Causes {
  const types = ['boolean', 'date', 'integer', 'number', 'string'];
  return [
    !types.includes(textAt(type, '')) && cause.invalid('type', type, `must be one of ${types.join(',')}`),
    !textAt(jsonPath, '').startsWith('.') &&
      cause.invalid('JSONPath', jsonPath, 'must be a simple json path starting with .'),
  ];
}

/** The server names these fields as v1beta1 did. */
function conversionCauses({ strategy, webhook }: JsonObject): Causes {
  const { clientConfig, conversionReviewVersions } = objectAt(webhook, '');
  if (strategy !== 'Webhook') {
    const why = 'should not be set when strategy is not set to Webhook';
    return [
      clientConfig && cause.forbidden('webhookClientConfig', why),
      conversionReviewVersions && cause.forbidden('conversionReviewVersions', why),
    ];
  }
  return [
    under(
      'webhookClientConfig',
      isObject(clientConfig)
        ? clientCauses(clientConfig)
        : [cause.required('', 'required when strategy is set to Webhook')],
    ),
    !conversionReviewVersions && cause.required('conversionReviewVersions'),
  ];
}

/** Why a CRD's schema is not structural. `where` is how the server describes this place in it. */
function schemaCauses(schema: Json, path: string, where: string): Causes {
  const { type, properties, items, additionalProperties, uniqueItems, default: fallback } = objectAt(schema, '');
  const open = at(schema, 'x-kubernetes-preserve-unknown-fields') ?? at(schema, 'x-kubernetes-int-or-string');
  const actual = fallback === undefined || fallback === null ? type : typeOf(fallback);
  return [
    sortedEntries(properties).map(([key, field]) =>
      schemaCauses(field, `${path}.properties[${key}]`, 'for specified object fields'),
    ),
    items && schemaCauses(items, `${path}.items`, 'for specified array items'),
    under(path, [
      oneOf(schema, 'type', TYPES),
      type === 'array' && !items && cause.required('items', 'must be specified'),
      !type && !open && cause.required('type', `must not be empty ${where}`),
      at(schema, 'x-kubernetes-preserve-unknown-fields') === false &&
        cause.invalid('x-kubernetes-preserve-unknown-fields', false, 'must be true or undefined'),
      textsAt(schema, 'x-kubernetes-list-map-keys')
        .filter(
          (key) => !textsAt(items, 'required').includes(key) && at(items, 'properties', key, 'default') === undefined,
        )
        .map((key) =>
          cause.required(
            `items.properties[${key}].default`,
            'this property is in x-kubernetes-list-map-keys, so it must have a default or be a required property',
          ),
        ),
      textsAt(schema, 'enum').length > 0 && oneOf(schema, 'default', textsAt(schema, 'enum')),
      uniqueItems &&
        cause.forbidden(
          'uniqueItems',
          'uniqueItems cannot be set to true since the runtime complexity becomes quadratic',
        ),
      sortedEntries(properties).length > 0 &&
        additionalProperties !== undefined &&
        additionalProperties !== true &&
        cause.forbidden('additionalProperties', 'additionalProperties and properties are mutual exclusive'),
      type &&
        actual !== type &&
        !(type === 'number' && actual === 'integer') &&
        cause.invalid('default', actual, ` in body must be of type ${textAt(type, '')}: "${textAt(actual, '')}"`),
    ]),
  ];
}
