import { mapValues } from '../../fakes/values/groups.ts';
import { entries, equal, isObject, type Json, type JsonObject } from '../../fakes/values/json.ts';
import type { SecretMask } from '../state/secrets/secret-mask.ts';

/** The keys that may hold what a cluster or a user gave the script. The others are paths and settings. */
const WITH_VALUES = ['name', 'script', 'args', 'env', 'files', 'stubs', 'faults', 'reactions', 'expect'];

/** A case's keys, or an attempt's, with stand-ins for the values of Secrets. Its state is left to the caller. */
export function maskedCase(keys: JsonObject, mask: SecretMask): JsonObject {
  const masked = entries(keys).map(([key, value]): [string, Json] => {
    if (key === 'attempts') return [key, (value as JsonObject[]).map((attempt) => maskedCase(attempt, mask))];
    if (key === 'script' && typeof value === 'string') return [key, value];
    const own = key === 'expect' ? withoutSecretChecks(value as JsonObject, mask) : value;
    return [key, WITH_VALUES.includes(key) ? mask.standIns(own) : own];
  });
  return Object.fromEntries(masked);
}

/** A script may change a stand-in in any way, so a field that held a secret is only checked to be present. */
function withoutSecretChecks(expect: JsonObject, mask: SecretMask): JsonObject {
  if (!isObject(expect.objects)) return expect;
  const loosened = (check: Json = null) => (equal(mask.value(check), check) ? check : { present: true });
  const objects = mapValues(expect.objects, (fields) => (isObject(fields) ? mapValues(fields, loosened) : fields));
  return { ...expect, objects };
}
