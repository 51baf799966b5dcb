import type { KubeObject } from '../../../../fakes/values/json.ts';
import type { Attempt } from '../../../attempt/attempt.ts';
import { findObject } from '../../../state/edit.ts';

/**
 * The list calls that return an object, each as a key for its line in the script. A name or namespace that an earlier
 * list gave the script is left out of the key, so the calls of one loop share theirs.
 */
export function listingsOf(object: KubeObject, { calls }: Attempt): string[] {
  const learnt = new Set<string>();
  return calls.flatMap(({ args, accesses }) => {
    const key = args.join(' ').replace(/[\w.-]+/g, (word) => (learnt.has(word) ? '*' : word));
    const lists = accesses.filter(({ action }) => action === 'list');
    for (const list of lists) {
      for (const { metadata } of list.objects) {
        learnt.add(metadata.name);
        if (list.namespace === undefined && metadata.namespace) learnt.add(metadata.namespace);
      }
    }
    return lists.some(({ objects }) => findObject(objects, object)) ? [key] : [];
  });
}
