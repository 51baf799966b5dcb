import { pathSegmentErrors } from '../names.ts';
import { textAt, valueAt } from '../paths.ts';
import { cause } from '../refusals.ts';
import type { Json } from '../value.ts';
import { changed, each, when, type Rules } from './rules.ts';

export const role: Rules = {
  name: pathSegmentErrors,
  createOnUpdate: true,
  validate: (object) =>
    each(object, 'rules', ({ verbs, apiGroups, resources, nonResourceURLs }) => [
      ...when(!verbs, cause.required('verbs', 'verbs must contain at least one value')),
      ...when(
        !nonResourceURLs && !apiGroups,
        cause.required('apiGroups', 'resource rules must supply at least one api group'),
      ),
      ...when(
        !nonResourceURLs && !resources,
        cause.required('resources', 'resource rules must supply at least one resource'),
      ),
    ]),
};

export const binding: Rules = {
  name: pathSegmentErrors,
  createOnUpdate: true,
  validate(object) {
    const namespaced = object.kind === 'RoleBinding';
    const kinds = namespaced ? ['Role', 'ClusterRole'] : ['ClusterRole'];
    const kind = valueAt(object, 'roleRef.kind');
    return [
      ...when(!kinds.some((allowed) => allowed === kind), cause.unsupported('roleRef.kind', kind, kinds)),
      ...each(object, 'subjects', (subject) =>
        when(!namespaced && subject.kind === 'ServiceAccount' && !subject.namespace, cause.required('namespace')),
      ),
    ];
  },
  validateUpdate: (object, old) =>
    when(
      valueAt(old, 'roleRef.name') && changed(object, old, 'roleRef'),
      cause.invalid('roleRef', withGoNames(object.roleRef), 'cannot change roleRef'),
    ),
};

function withGoNames(roleRef: Json | undefined): Json {
  return { APIGroup: textAt(roleRef, 'apiGroup'), Kind: textAt(roleRef, 'kind'), Name: textAt(roleRef, 'name') };
}
