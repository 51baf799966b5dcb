import { at, entries, isObject, type Json, type JsonObject, type KubeObject } from '../../../fakes/values/json.ts';
import { REDACTED_ANNOTATION, REDACTED_TEXT, REDACTED_VALUE } from '../snapshot.ts';

/** Where kubectl, kapp, Rancher, Banzai's operators and OpenShift keep copies, some of them compressed. */
const COPY = /last-applied|\/(original|applied|token-secret\.value)$/;

/** The object without the values of any Secret that it is or embeds. One that had none is returned as it is. */
export function redact(object: KubeObject): KubeObject {
  const redacted = (isHelmStorage(object) ? withoutRelease(object) : withoutSecrets(object)) as KubeObject;
  const annotations = Object.entries(redacted.metadata.annotations ?? {});
  const kept = annotations.filter(([key, text]) => !embedsSecret(text) && !(redacted !== object && COPY.test(key)));
  if (redacted === object && kept.length === annotations.length) return object;
  const marked = { ...Object.fromEntries(kept), [REDACTED_ANNOTATION]: 'true' };
  return { ...redacted, metadata: { ...redacted.metadata, annotations: marked } };
}

function withoutSecrets(value: Json): Json {
  if (Array.isArray(value)) {
    const items = value.map(withoutSecrets);
    return items.some((item, i) => item !== value[i]) ? items : value;
  }
  if (!isObject(value)) return value;
  if (value.kind === 'Secret' && value.apiVersion === 'v1' && (value.metadata ?? value.data ?? value.stringData)) {
    return {
      ...value,
      data: blanked(value.data, REDACTED_VALUE),
      stringData: blanked(value.stringData, REDACTED_TEXT),
    };
  }
  const fields = entries(value).map(([key, field]) => [key, withoutSecrets(field)] as const);
  return fields.some(([key, field]) => field !== at(value, key)) ? Object.fromEntries(fields) : value;
}

function blanked(values: Json | undefined, blank: string): Json | undefined {
  return isObject(values) ? Object.fromEntries(Object.keys(values).map((key) => [key, blank])) : values;
}

function embedsSecret(annotation: string): boolean {
  if (!annotation.includes('"Secret"')) return false;
  try {
    const copy = JSON.parse(annotation) as Json;
    return withoutSecrets(copy) !== copy;
  } catch {
    return false;
  }
}

/** With HELM_DRIVER=configmap, a release and the Secrets that it rendered are kept in a ConfigMap. */
function isHelmStorage(object: KubeObject): boolean {
  return object.kind === 'ConfigMap' && object.metadata.labels?.owner === 'helm' && !!at(object, 'data', 'release');
}

function withoutRelease(object: KubeObject): JsonObject {
  return { ...object, data: blanked(object.data, REDACTED_VALUE) };
}
