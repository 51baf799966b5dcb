import type { World } from '../../tool.ts';
import { deleteAll, DELETING, propagationOf, warnOfCascade } from '../requests/deletion.ts';
import { refuse } from '../failure.ts';
import { planQuery, type Query, selectorsOf } from '../targets/query.ts';
import { type Call, DRY_RUN, FILES, KUSTOMIZE, SELECTING, type Verb } from '../verb.ts';

export const remove: Verb = {
  summary: 'By name, selector or file; waits on the clock for an object that a finalizer holds',
  flags: `${DELETING} ${DRY_RUN} ${FILES} ${SELECTING} --all --ignore-not-found --now -o,--output=string`,
  unmodelledFlags: `${KUSTOMIZE} -i,--interactive --raw=string`,
  effect: 'write',
  check(call) {
    const { flags } = call;
    propagationOf(call);
    refuse(
      [
        flags.bool('now') && flags.int('grace-period', -1) !== -1,
        '--now and --grace-period cannot be specified together',
      ],
      [
        flags.bool('all') && selectorsOf(call).some(Boolean),
        "setting 'all' parameter but found a non empty selector. ",
      ],
    );
  },
  plan: planQuery(deleteObjects),
};

async function deleteObjects(call: Call, world: World, query: Query): Promise<void> {
  const { flags } = call;
  warnOfCascade(call, world);
  const located = query.locate(world.api.types);
  const [output, gracePeriod] = [flags.string('output'), gracePeriodOf(call)];
  refuse(
    [output !== '' && output !== 'name', `unexpected -o output mode: ${output}. We only support '-o name'`],
    [gracePeriod > 0 && flags.bool('force'), '--force and --grace-period greater than 0 cannot be specified together'],
  );
  if (gracePeriod === 0) {
    world.stderr(
      'Warning: Immediate deletion does not wait for confirmation that the running resource has been terminated. The resource may continue to run on the cluster indefinitely.\n',
    );
  }
  await deleteAll(call, world, located, {
    gracePeriod,
    ignoreNotFound: flags.bool('ignore-not-found', flags.bool('all') || selectorsOf(call).some(Boolean)),
    warnsOfScope: call.namesNamespace && !flags.bool('all-namespaces'),
    waits: flags.bool('wait', true),
  });
}

/** A grace period of zero needs `--force`, and `--force` alone means zero. */
function gracePeriodOf({ flags }: Call): number {
  const asked = flags.bool('now') ? 1 : flags.int('grace-period', -1);
  if (flags.bool('force')) return Math.max(asked, 0);
  return asked === 0 ? 1 : asked;
}
