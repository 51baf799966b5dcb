import { stringifyJson } from '../../../fakes/encoding/json.ts';
import { RELEASE_SECRET_TYPE, fromSecret, toSecret } from '../../../fakes/helm/engine/release.ts';
import { mapValues } from '../../../fakes/values/groups.ts';
import { at, entries, isObject, type Json, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { objectAt, textAt, withValue } from '../../../fakes/values/paths.ts';
import { isHelmRelease } from '../../../fakes/controllers/flux/helm-release.ts';
import { REDACTED_ANNOTATION, REDACTED_TEXT, REDACTED_VALUE } from '../snapshot.ts';
import { masker, namesIn } from './mask-text.ts';
import { redactRelease } from './redact-release.ts';
import { escapings } from './spellings.ts';
import { mapChildren, mapScalars } from './stand-ins.ts';
import { SecretValues } from './values.ts';
import { ValuesSources } from './values-sources.ts';

/** Where kubectl, kapp, Rancher, Banzai's operators and OpenShift keep copies, some of them compressed. */
const COPY = /last-applied|\/(original|applied|token-secret\.value)$/;

/** Replaces the values of a cluster's Secrets by stand-ins: in the Secrets, in helm's releases, and in copies. */
export class Redaction {
  /** HelmReleases whose own values hold a Secret's password. Migrations work on those values, so they stay. */
  readonly exposing: KubeObject[];
  readonly #sources: ValuesSources;
  readonly #withoutCredentials: (text: string) => string;

  constructor(objects: KubeObject[]) {
    const secrets = new SecretValues([]);
    secrets.addObjects(objects);
    const names = namesIn(objects);
    const credentials = [...secrets.credentials];
    const mask = masker(credentials.flatMap(escapings), names);
    const valuesOf = (release: KubeObject) =>
      stringifyJson(withoutSecrets(objectAt(release, 'spec.values'), () => REDACTED_TEXT));
    this.exposing = objects.filter((object) => isHelmRelease(object) && mask(valuesOf(object)) !== valuesOf(object));
    const exposed = this.exposing.map(valuesOf).join();
    const hidden = credentials.filter((credential) => !exposed.includes(JSON.stringify(credential).slice(1, -1)));
    const replace = masker(hidden.flatMap(escapings), names);
    this.#withoutCredentials = (text) => replace(text, REDACTED_TEXT);
    this.#sources = new ValuesSources(objects);
  }

  /** An object that had nothing secret is returned as it is. Any other is marked. */
  readonly object = (object: KubeObject): KubeObject => {
    const redacted = this.#release(object) ?? this.#plain(object, object.metadata.namespace);
    if (redacted === object) return object;
    return withValue(redacted as KubeObject, ['metadata', 'annotations', REDACTED_ANNOTATION], 'true');
  };

  #release(object: KubeObject): JsonObject | undefined {
    // With HELM_DRIVER=configmap, a release and the Secrets that it rendered are kept in a ConfigMap.
    if (object.kind === 'ConfigMap' && object.metadata.labels?.owner === 'helm' && at(object, 'data', 'release'))
      return withoutCopies({ ...object, data: mapValues(objectAt(object, 'data'), () => REDACTED_VALUE) }, true);
    const release = object.type === RELEASE_SECRET_TYPE ? fromSecret(object) : undefined;
    if (release === undefined) return undefined;
    const redacted = redactRelease(release, this.#sources.of(object.metadata.namespace, release.name), {
      object: (rendered) => this.#plain(rendered, release.namespace),
      text: this.#withoutCredentials,
    });
    return redacted === release ? object : withoutCopies({ ...object, data: toSecret(redacted).data }, true);
  }

  #plain(object: JsonObject, namespace: string | undefined): JsonObject {
    const blanked = withoutSecrets(object, (secret, key, text) =>
      this.#sources.standIn(
        textAt(secret, 'metadata.namespace') || namespace,
        textAt(secret, 'metadata.name'),
        key,
        text,
      ),
    ) as JsonObject;
    const kept = withoutCopies(blanked, blanked !== object);
    if (object.kind === 'CustomResourceDefinition') return kept;
    return mapScalars(kept, (value, [field]) => {
      const isStandIn = isSecret(object) && (field === 'data' || field === 'stringData');
      return typeof value === 'string' && !isStandIn ? this.#withoutCredentials(value) : value;
    }) as JsonObject;
  }
}

/** An aggregated API server may show Secrets under a kind of its own, such as TenantSecret. */
function isSecret({ kind, metadata, data, stringData }: JsonObject): boolean {
  return (
    typeof kind === 'string' &&
    kind.endsWith('Secret') &&
    isObject(data ?? stringData ?? (kind === 'Secret' && metadata))
  );
}

/** Gives stand-ins to every Secret in a value, at any depth. */
function withoutSecrets(value: Json, standIn: (secret: JsonObject, key: string, text: string) => string): Json {
  if (!isObject(value) || !isSecret(value)) return mapChildren(value, (child) => withoutSecrets(child, standIn));
  const blanked = (values: Json | undefined, encoding: 'base64' | 'utf8') => {
    if (!isObject(values)) return values;
    const pairs = entries(values).map(([key, stored]) => {
      const text = Buffer.from(typeof stored === 'string' ? stored : stringifyJson(stored), encoding).toString();
      return [key, Buffer.from(standIn(value, key, text)).toString(encoding)] as const;
    });
    return Object.fromEntries(pairs);
  };
  return { ...value, data: blanked(value.data, 'base64'), stringData: blanked(value.stringData, 'utf8') };
}

/** Drops the annotations that hold a copy of a Secret, or of an object that had secret values. */
function withoutCopies(object: JsonObject, hadSecrets: boolean): JsonObject {
  const annotations = entries(objectAt(object, 'metadata.annotations'));
  const kept = annotations.filter(([key, text]) => !embedsSecret(text) && !(hadSecrets && COPY.test(key)));
  return kept.length < annotations.length
    ? withValue(object, 'metadata.annotations', Object.fromEntries(kept))
    : object;
}

function embedsSecret(annotation: Json): boolean {
  if (typeof annotation !== 'string' || !annotation.includes('"Secret"')) return false;
  try {
    const copy = JSON.parse(annotation) as Json;
    return withoutSecrets(copy, () => REDACTED_TEXT) !== copy;
  } catch {
    return false;
  }
}
