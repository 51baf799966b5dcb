import { apiVersionOf, type Discovery, typeName } from '../../cluster/api.ts';
import { NotModelled } from '../../cluster/errors.ts';
import { goJson } from '../../encoding/go-json.ts';
import { refuse } from '../failure.ts';
import { inStructOrder } from '../output.ts';
import type { Call, Plan } from '../verb.ts';
import { SERVER_VERSION } from './version.ts';

const OBJECT_PATH = /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))(?:\/namespaces\/([^/]+))?\/([^/?]+)(?:\/([^/?]+))?$/;

export function planRaw({ flags, args, setting }: Call): Plan {
  const path = flags.string('raw');
  const { type, ...place } = readPath(path, setting.types);
  return {
    targets: type ? [{ type: typeName(type), ...place }] : [],
    run(world) {
      refuse(
        [args.length > 0, 'arguments may not be passed when --raw is specified'],
        [
          flags.string('selector'),
          '--raw may not be specified with other flags that filter the server request or alter the output',
        ],
        [flags.string('output'), '--raw and --output are mutually exclusive'],
      );
      if (/^\/(healthz|livez|readyz)$/.test(path)) return world.stdout('ok');
      if (path === '/version') return world.stdout(JSON.stringify(SERVER_VERSION, undefined, 2));
      const { namespace, name } = place;
      if (!type || name === undefined || type.namespaced !== (namespace !== undefined)) {
        throw new NotModelled(`get --raw ${path}`);
      }
      const object = world.api.get({ type, namespace, name });
      world.stdout(`${type.custom ? goJson(object) : goJson(inStructOrder(object), { keepOrder: true })}\n`);
    },
  };
}

function readPath(path: string, discovery: Discovery) {
  const [, core, grouped, namespace, plural, name] = OBJECT_PATH.exec(path) ?? [];
  const type = discovery.all().find((each) => each.plural === plural && apiVersionOf(each) === (core ?? grouped));
  return { type, ...(namespace && { namespace }), ...(name && { name }) };
}
