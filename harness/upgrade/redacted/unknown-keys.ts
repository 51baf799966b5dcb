import type { Api } from '../../../fakes/cluster/api.ts';
import { dataOf } from '../../../fakes/controllers/assumed/secret-operators.ts';
import { goJson } from '../../../fakes/go/json.ts';
import type { JsonObject, KubeObject } from '../../../fakes/values/json.ts';
import { objectAt } from '../../../fakes/values/paths.ts';
import { isAssumed } from '../../../fakes/values/unknown.ts';
import type { Chart } from '../../charts/load.ts';

/** A Secret that an operator makes may have keys that its custom resource does not name. */
export function mayHaveMoreKeys(object: KubeObject): boolean {
  return object.kind === 'Secret' && isAssumed(object);
}

/** The cluster, if each such Secret has these keys too. */
export function withKeys(api: Api, keys: string[]): Api {
  const get: Api['get'] = (...request) => {
    const object = api.get(...request);
    return mayHaveMoreKeys(object) ? { ...object, data: { ...dataOf({ keys }), ...objectAt(object, 'data') } } : object;
  };
  return { ...api, get };
}

/** Every key that a chart could ask a Secret for by name. */
export function keysNamedBy({ loaded }: Chart, values: JsonObject): string[] {
  const files = [...loaded.files].filter(([name]) => /(^|\/)(templates\/|values\.yaml$)/.test(name));
  const text = [...files.map(([, bytes]) => bytes.toString()), goJson(values)].join('\n');
  return [...new Set(text.match(/(?<=\.data\.)\w+|(?<="|: )\w[\w.-]{0,62}(?="|$)/gm))];
}
