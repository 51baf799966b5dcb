import { actionOptions } from '../action-flags.ts';
import type { Verb } from '../call.ts';
import { HelmError } from '../engine/errors.ts';
import { rollBackRelease } from '../engine/rollback.ts';

export const rollback: Verb = {
  summary: 'Applies the manifest of an earlier revision, as a new revision',
  usage: '<RELEASE> [REVISION]',
  arity: [1, Infinity],
  flags: {
    both: '--cleanup-on-fail --force --history-max=int --no-hooks --timeout=duration --wait-for-jobs',
    3: '--dry-run --wait',
    4: '--dry-run[=unset] --force-conflicts --force-replace --server-side=string --wait[=watcher]',
  },
  unmodelled: { 3: '--recreate-pods' },
  effect: 'write',
  async run(call) {
    const options = actionOptions(call);
    const [name = '', revision = '0'] = call.flags.args;
    if (!/^[-+]?\d+$/.test(revision))
      throw new HelmError(
        `could not convert revision to a number: strconv.Atoi: parsing "${revision}": invalid syntax`,
      );
    await rollBackRelease(call, { ...options, name, revision: Number(revision) });
    call.stdout('Rollback was a success! Happy Helming!\n');
  },
};
