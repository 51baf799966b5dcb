import { textsAt, withValue } from '../../values/paths.ts';
import { dnsLabelErrors } from '../names.ts';
import type { Rules } from './rules.ts';

export const namespace: Rules = {
  name: dnsLabelErrors,
  created(object) {
    const held = withValue(object, 'spec.finalizers', [
      ...new Set([...textsAt(object, 'spec.finalizers'), 'kubernetes']),
    ]);
    // Only a seed can be in deletion already.
    return object.metadata.deletionTimestamp ? withValue(held, 'status.phase', 'Terminating') : held;
  },
  // Only the finalize subresource changes these.
  updated: (object, old) => withValue(object, 'spec', old.spec),
};
