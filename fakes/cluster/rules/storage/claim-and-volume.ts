import { at, equal, type Json, type JsonObject, type KubeObject } from '../../../values/json.ts';
import { objectAt, textAt, textsAt, valueAt, withDefaultValues, withValue, withValues } from '../../../values/paths.ts';
import { ASSUMED_DRIVER } from '../../../values/unknown.ts';
import { dnsSubdomainErrors } from '../../names.ts';
import { cause, forbidden } from '../../refusals.ts';
import { struct } from '../../schema/of-type.ts';
import { parseQuantity } from '../../schema/quantity.ts';
import { type Causes, changed, immutable } from '../checks/causes.ts';
import { spelled, within } from '../checks/fields.ts';
import { selectorCauses } from '../checks/selector.ts';
import { defaultClass } from '../default-class.ts';
import type { Rules } from '../rules.ts';

const STORAGE_CLASSES = { group: 'storage.k8s.io', plural: 'storageclasses' };
export const DEFAULT_MARKS = [
  'storageclass.kubernetes.io/is-default-class',
  'storageclass.beta.kubernetes.io/is-default-class',
];
export const OLD_CLASS = 'volume.beta.kubernetes.io/storage-class';
const ACCESS_MODES = ['ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOnce', 'ReadWriteOncePod'];
const NOT_EXPANDABLE =
  'only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize';
export const REQUEST = 'spec.resources.requests.storage';

const [SOURCE, REFERENCE] = ['spec.dataSource', 'spec.dataSourceRef'];
const CLAIM = 'PersistentVolumeClaim';

export const claim: Rules = {
  created(object, { store }) {
    const name =
      oldClass(object) !== undefined ? undefined : defaultClass(store.list(STORAGE_CLASSES), ...DEFAULT_MARKS);
    const classed = withDefaultValues(withDataSources(object), { 'spec.storageClassName': name });
    return withFinalizer(classed, 'kubernetes.io/pvc-protection');
  },
  updated: withDataSources,
  admit(object, old, { type, store }) {
    if (!old || !isBound(old) || !valueAt(old, REQUEST) || sizeAt(object, REQUEST) <= sizeAt(old, REQUEST)) return;
    const volume = store.get({ group: '', plural: 'persistentvolumes' }, undefined, textAt(old, 'spec.volumeName'));
    const storageClass = store.get(STORAGE_CLASSES, undefined, textAt(old, 'spec.storageClassName'));
    const isUnknown = !storageClass && textAt(volume, 'spec.csi.driver') === ASSUMED_DRIVER;
    if (!isUnknown && storageClass?.allowVolumeExpansion !== true) {
      throw forbidden(type, object.metadata.name, NOT_EXPANDABLE);
    }
  },
  validate: claimCauses,
  validateUpdate(object, old) {
    // Each of these may be set once, and the last two may change while the claim is bound.
    const unset = ['volumeName', 'storageClassName', 'accessModes', 'resources.requests'].filter(
      (path) => valueAt(old.spec, path) === undefined,
    );
    const free = [...unset, ...(isBound(old) ? ['resources.requests.storage', 'volumeAttributesClassName'] : [])];
    const frozen = (of: KubeObject) =>
      withValues(objectAt(of, 'spec'), Object.fromEntries(free.map((path) => [path, undefined])));
    // The annotation may go once the field says the same.
    const isUpgrade = oldClass(object) === undefined && oldClass(old) === valueAt(object, 'spec.storageClassName');
    const shrunk =
      sizeAt(object, REQUEST) < sizeAt(old, REQUEST) &&
      sizeAt(object, REQUEST) <= sizeAt(old, 'status.capacity.storage');
    return [
      !equal(frozen(object), frozen(old)) &&
        cause.forbidden(
          'spec',
          'spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims',
        ),
      oldClass(object) !== oldClass(old) &&
        !isUpgrade &&
        cause.invalid(`metadata.annotations.${OLD_CLASS}`, oldClass(object) ?? '', 'field is immutable'),
      shrunk && cause.forbidden(REQUEST, 'field can not be less than status.capacity'),
      immutable(object, old, 'spec.volumeMode').map((found) => ({ ...found, field: 'volumeMode' })),
    ];
  },
};

export const volume: Rules = {
  created: (object, { time }) =>
    withFinalizer(withDefaultValues(object, { 'status.lastPhaseTransitionTime': time }), 'kubernetes.io/pv-protection'),
  validate: (object) => [
    accessModeCauses(object),
    !valueAt(object, 'spec.capacity') && cause.required('spec.capacity'),
    sizeCauses(object, 'spec.capacity.storage', 'spec.capacity[storage]'),
    within(
      object,
      'spec.nodeAffinity',
      ({ required }) => !required && cause.required('required', 'must specify required node constraints'),
    ),
    sourcesOf(object).length === 0 && cause.required('spec', 'must specify a volume type'),
    sourcesOf(object)
      .slice(1)
      .map((path) => cause.forbidden(path, 'may not specify more than 1 volume type')),
    valueAt(object, 'spec.local') &&
      !valueAt(object, 'spec.nodeAffinity') &&
      cause.required('spec.nodeAffinity', 'Local volume requires node affinity'),
    spelled(object, 'spec.storageClassName', dnsSubdomainErrors),
  ],
  validateUpdate(object, old) {
    const secret = 'spec.csi.controllerExpandSecretRef';
    const expandable = withDefaultValues(old, { [secret]: valueAt(object, secret) });
    const moved = sourcesOf(old).some((source) => changed(object, expandable, source));
    return [
      moved &&
        cause.forbidden('spec.persistentvolumesource', 'spec.persistentvolumesource is immutable after creation'),
      immutable(object, old, 'spec.volumeMode').map((found) => ({ ...found, field: 'volumeMode' })),
      immutable(object, old, 'spec.nodeAffinity').map(({ message }) => ({
        field: 'nodeAffinity',
        message: `${message}, except for updating from beta label to GA`,
      })),
    ];
  },
};

export function claimCauses(object: JsonObject): Causes {
  return [
    accessModeCauses(object, 'at least 1 access mode is required'),
    selectorCauses(object, 'spec.selector'),
    !valueAt(object, REQUEST) && cause.required('spec.resources[storage]'),
    sizeCauses(object, REQUEST, 'spec.resources[storage]'),
    spelled(object, 'spec.storageClassName', dnsSubdomainErrors),
    dataSourceCauses(object),
  ];
}

function sizeCauses(object: JsonObject, path: string, field: string): Causes {
  const given = valueAt(object, path);
  return given && sizeAt(object, path) <= 0 && cause.invalid(field, given, 'must be greater than zero');
}

function withFinalizer(object: KubeObject, finalizer: string): KubeObject {
  const finalizers = textsAt(object, 'metadata.finalizers');
  return finalizers.includes(finalizer) ? object : withValue(object, 'metadata.finalizers', [...finalizers, finalizer]);
}

function accessModeCauses(object: JsonObject, detail?: string): Causes {
  const modes = textsAt(object, 'spec.accessModes');
  if (modes.length === 0) return [cause.required('spec.accessModes', detail)];
  if (modes.includes('ReadWriteOncePod') && new Set(modes).size > 1)
    return [cause.forbidden('spec.accessModes', 'may not use ReadWriteOncePod with other access modes')];
  return modes
    .filter((mode) => !ACCESS_MODES.includes(mode))
    .map((mode) => cause.unsupported('spec.accessModes', mode, ACCESS_MODES));
}

function sourcesOf(object: KubeObject): string[] {
  const sources = [...Object.keys(struct('Storage').properties ?? {}), 'local', 'csi'];
  return sources.map((name) => `spec.${name}`).filter((path) => valueAt(object, path));
}

function oldClass({ metadata }: KubeObject): Json | undefined {
  return at(metadata.annotations, OLD_CLASS);
}

export function isBound(object: KubeObject): boolean {
  return valueAt(object, 'status.phase') === 'Bound';
}

export function sizeAt(object: JsonObject, path: string): bigint {
  return parseQuantity(textAt(object, path)) ?? 0n;
}

/** A claim whose `dataSource` and `dataSourceRef` are filled in from each other, without the sources that the server ignores. */
function withDataSources(claim: KubeObject, old?: KubeObject): KubeObject {
  const given = valueAt(claim, REFERENCE);
  const reference = textAt(given, 'namespace') ? undefined : given;
  const own = valueAt(claim, SOURCE);
  const source = reference || valueAt(old, SOURCE) || isClonable(own) ? own : undefined;
  // A claim from before there was a dataSourceRef stays without one.
  if (old && valueAt(old, SOURCE) && !valueAt(old, REFERENCE) && !reference) return withValue(claim, SOURCE, source);
  return withValues(claim, { [SOURCE]: source ?? reference, [REFERENCE]: reference ?? source });
}

function dataSourceCauses(claim: JsonObject): Causes {
  const [source, reference] = [valueAt(claim, SOURCE), valueAt(claim, REFERENCE)];
  return [
    [SOURCE, REFERENCE].map((path) =>
      within(claim, path, ({ apiGroup, kind, name }) => [
        !name && cause.required('name'),
        !kind && cause.required('kind'),
        !apiGroup &&
          kind !== CLAIM &&
          cause.invalid('', kind, `must be '${CLAIM}' when referencing the default apiGroup`),
      ]),
    ),
    source && reference && !equal(source, reference) && cause.invalid('spec', {}, 'must match dataSourceRef'),
  ];
}

function isClonable(source: Json | undefined): boolean {
  return [`/${CLAIM}`, 'snapshot.storage.k8s.io/VolumeSnapshot'].includes(
    `${textAt(source, 'apiGroup')}/${textAt(source, 'kind')}`,
  );
}
