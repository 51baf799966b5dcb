import type { Discovery } from '../../cluster/api.ts';
import type { ApiRequest } from '../../tool.ts';
import { refuse, SilentFailure } from '../failure.ts';
import { targetOf } from '../targets/type-args.ts';
import type { Call, Verb } from '../verb.ts';

const RESOURCE_VERBS = `get list watch create update patch delete deletecollection use bind impersonate * approve sign
  escalate attest`.split(/\s+/);
const URL_VERBS = ['get', 'put', 'post', 'head', 'options', 'delete', 'patch', '*'];

const REVIEWS = { group: 'authorization.k8s.io', version: 'v1', plural: 'selfsubjectaccessreviews' };

export const canI: Verb = {
  summary: 'By the roles of `serviceAccount`; without one, always yes',
  flags: '-A,--all-namespaces -q,--quiet --subresource=string',
  unmodelledFlags: '--list --no-headers',
  effect: 'read',
  check: ({ args, flags }) =>
    refuse(
      [
        args.length !== 2,
        "you must specify two arguments: verb resource or verb resource/resourceName.\nSee 'kubectl auth can-i -h' for help and examples.",
      ],
      [args[1]?.startsWith('/') && flags.string('subresource'), '--subresource can not be used with NonResourceURL'],
    ),
  plan(call) {
    const [spelling, name] = call.args[1]?.split('/') ?? [];
    return {
      targets: spelling ? [targetOf(call, spelling, name)] : [],
      run(world) {
        for (const warning of warnings(call, spelling ?? '', world.api.types)) world.stderr(`Warning: ${warning}\n\n`);
        world.gate?.send({ verb: 'create', type: REVIEWS });
        const { isAllowed = true, reason } = world.gate?.review(question(call, world.api.types)) ?? {};
        if (!call.flags.bool('quiet')) world.stdout(isAllowed ? 'yes\n' : `no${reason ? ` - ${reason}` : ''}\n`);
        if (!isAllowed) throw new SilentFailure();
      },
    };
  },
};

/** kubectl sends its namespace also for a type that has none, and a type that it does not know as it was typed. */
function question({ args: [verb = '', subject = ''], flags, namespace }: Call, discovery: Discovery): ApiRequest {
  if (subject.startsWith('/')) return { verb, path: subject };
  const [spelling = '', name] = subject.split(/\/(.*)/s);
  const type = discovery.resolve(spelling) ?? { group: '', version: '', plural: spelling };
  const subresource = flags.string('subresource') || undefined;
  return { verb, type, name, subresource, namespace: flags.bool('all-namespaces') ? '' : namespace };
}

function* warnings({ args: [verb = ''], flags }: Call, spelling: string, discovery: Discovery): Iterable<string> {
  const inGroup = (group = '') => (group === '' ? '' : ` in group '${group}'`);
  const type = spelling === '' ? undefined : discovery.resolve(spelling);
  if (!type && !['', '*', 'users', 'groups'].includes(spelling)) {
    const [resource, group] = spelling.toLowerCase().split(/\.(.*)/s);
    yield `the server doesn't have a resource type '${resource}'${inGroup(group)}`;
  }
  if (spelling !== '' && flags.bool('all-namespaces')) return;
  if (type && !type.namespaced) yield `resource '${type.plural}' is not namespace scoped${inGroup(type.group)}`;
  if (!(spelling === '' ? URL_VERBS : RESOURCE_VERBS).includes(verb)) yield `verb '${verb}' is not a known verb`;
}
