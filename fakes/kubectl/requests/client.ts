import type { Address, Api, ResourceType, Written } from '../../cluster/api.ts';
import { pathSegmentErrors } from '../../cluster/names.ts';
import { quote } from '../../go/quote.ts';
import type { World } from '../../tool.ts';
import { Failure } from '../failure.ts';

/** The API as client-go presents it: a name must fit in a URL, and each of the server's warnings is shown once. */
export function client(world: World): Api {
  const { api } = world;
  const shown = new Set<string>();
  const warn = (warning: string) => {
    if (!shown.has(warning)) world.stderr(`Warning: ${warning}\n`);
    shown.add(warning);
  };
  const warned = (written: Written) => {
    written.warnings.forEach(warn);
    return written;
  };
  const prepare = ({ deprecation }: ResourceType, namespace?: string) => {
    checkSegment('namespace', namespace);
    if (deprecation) warn(deprecation);
  };
  const checked = ({ type, namespace, name }: Address): Address => {
    if (name === '') throw new Failure('resource name may not be empty');
    checkSegment('resource name', name);
    prepare(type, namespace);
    return { type, namespace, name };
  };
  return {
    types: api.types,
    get: (address, subresource) => api.get(checked(address), subresource),
    list(type, options) {
      prepare(type, options?.namespace);
      return api.list(type, options);
    },
    create(type, namespace, body, options) {
      prepare(type, namespace);
      return warned(api.create(type, namespace, body, options));
    },
    update: (address, body, options) => warned(api.update(checked(address), body, options)),
    patch: (address, patchType, body, options) => warned(api.patch(checked(address), patchType, body, options)),
    delete: (address, options) => api.delete(checked(address), options),
  };
}

function checkSegment(what: string, text = ''): void {
  const problems = pathSegmentErrors(text);
  if (problems.length > 0) throw new Failure(`invalid ${what} ${quote(text)}: [${problems.join(' ')}]`);
}
