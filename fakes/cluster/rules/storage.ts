import { dnsSubdomainErrors } from '../names.ts';
import { objectAt, textAt, textsAt, valueAt, withDefaultValues, withValue, withValues } from '../../values/paths.ts';
import { cause, forbidden, type Cause } from '../refusals.ts';
import { struct } from '../schema/of-type.ts';
import { parseQuantity } from '../schema/quantity.ts';
import { at, equal, type KubeObject } from '../../values/json.ts';
import { spelled } from './fields.ts';
import { changed, immutable, when, type Rules } from './rules.ts';

const STORAGE_CLASSES = { group: 'storage.k8s.io', plural: 'storageclasses' };
const ACCESS_MODES = ['ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOnce', 'ReadWriteOncePod'];
const REQUEST = 'spec.resources.requests.storage';

export const claim: Rules = {
  created(object, { store }) {
    const isDefault = ({ metadata }: KubeObject) =>
      at(metadata.annotations, 'storageclass.kubernetes.io/is-default-class') === 'true';
    const name = store.list(STORAGE_CLASSES).find(isDefault)?.metadata.name;
    return withFinalizer(withDefaultValues(object, { 'spec.storageClassName': name }), 'kubernetes.io/pvc-protection');
  },
  admit(object, old, { type, store }) {
    if (!old || !valueAt(old, REQUEST) || size(object, REQUEST) <= size(old, REQUEST)) return;
    const refuse = (why: string) => forbidden(type, object.metadata.name, why);
    if (!isBound(old)) return;
    if (store.get(STORAGE_CLASSES, undefined, textAt(old, 'spec.storageClassName'))?.allowVolumeExpansion !== true) {
      throw refuse(
        'only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize',
      );
    }
  },
  validate: (object) => [
    ...accessModeCauses(object, 'at least 1 access mode is required'),
    ...when(!valueAt(object, REQUEST), cause.required('spec.resources[storage]')),
    ...when(
      valueAt(object, REQUEST) && size(object, REQUEST) <= 0,
      cause.invalid('spec.resources[storage]', valueAt(object, REQUEST), 'must be greater than zero'),
    ),
    ...spelled(object, 'spec.storageClassName', dnsSubdomainErrors),
  ],
  validateUpdate(object, old) {
    // Each of these may be set once, and the last two may change while the claim is bound.
    const unset = ['volumeName', 'storageClassName', 'accessModes', 'resources.requests'].filter(
      (path) => valueAt(old.spec, path) === undefined,
    );
    const free = [...unset, ...(isBound(old) ? ['resources.requests', 'volumeAttributesClassName'] : [])];
    const frozen = (of: KubeObject) =>
      withValues(objectAt(of, 'spec'), Object.fromEntries(free.map((path) => [path, undefined])));
    const shrunk =
      size(object, REQUEST) < size(old, REQUEST) && size(object, REQUEST) <= size(old, 'status.capacity.storage');
    return [
      ...when(
        !equal(frozen(object), frozen(old)),
        cause.forbidden(
          'spec',
          'spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims',
        ),
      ),
      ...when(shrunk, cause.forbidden(REQUEST, 'field can not be less than status.capacity')),
      ...immutable(object, old, 'spec.volumeMode').map((found) => ({ ...found, field: 'volumeMode' })),
    ];
  },
};

export const volume: Rules = {
  created: (object, { time }) =>
    withFinalizer(withDefaultValues(object, { 'status.lastPhaseTransitionTime': time }), 'kubernetes.io/pv-protection'),
  validate: (object) => [
    ...accessModeCauses(object),
    ...when(!valueAt(object, 'spec.capacity'), cause.required('spec.capacity')),
    ...when(sourcesOf(object).length === 0, cause.required('spec', 'must specify a volume type')),
    ...sourcesOf(object)
      .slice(1)
      .map((path) => cause.forbidden(path, 'may not specify more than 1 volume type')),
    ...when(
      valueAt(object, 'spec.local') && !valueAt(object, 'spec.nodeAffinity'),
      cause.required('spec.nodeAffinity', 'Local volume requires node affinity'),
    ),
    ...spelled(object, 'spec.storageClassName', dnsSubdomainErrors),
  ],
  validateUpdate(object, old) {
    const expandable = withValue(
      old,
      'spec.csi.controllerExpandSecretRef',
      valueAt(old, 'spec.csi.controllerExpandSecretRef') ?? valueAt(object, 'spec.csi.controllerExpandSecretRef'),
    );
    const moved = sourcesOf(old).some((source) => changed(object, expandable, source));
    return [
      ...when(
        moved,
        cause.forbidden('spec.persistentvolumesource', 'spec.persistentvolumesource is immutable after creation'),
      ),
      ...immutable(object, old, 'spec.volumeMode', 'spec.nodeAffinity').map((found) => ({
        ...found,
        field: found.field.slice('spec.'.length),
      })),
    ];
  },
};

export const storageClass: Rules = {
  validateUpdate: (object, old) => [
    ...['parameters', 'provisioner', 'reclaimPolicy']
      .filter((field) => old.provisioner && changed(object, old, field))
      .map((field) => cause.forbidden(field, `updates to ${field} are forbidden.`)),
    ...immutable(object, old, 'volumeBindingMode'),
  ],
};

function withFinalizer(object: KubeObject, finalizer: string): KubeObject {
  const finalizers = textsAt(object, 'metadata.finalizers');
  return finalizers.includes(finalizer) ? object : withValue(object, 'metadata.finalizers', [...finalizers, finalizer]);
}

function accessModeCauses(object: KubeObject, detail?: string): Cause[] {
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

function isBound(object: KubeObject): boolean {
  return valueAt(object, 'status.phase') === 'Bound';
}

function size(object: KubeObject, path: string): bigint {
  return parseQuantity(textAt(object, path)) ?? 0n;
}
