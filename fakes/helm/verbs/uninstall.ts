import { PROPAGATIONS } from '../../cluster/api.ts';
import { sharedOptions } from '../action-flags.ts';
import type { Verb } from '../call.ts';
import { HelmError } from '../engine/errors.ts';
import { uninstallRelease } from '../engine/uninstall.ts';

export const uninstall: Verb = {
  summary: 'Deletes the objects of a release, save those that its manifest says to keep, and then its history',
  aliases: ['del', 'delete', 'un'],
  usage: 'RELEASE_NAME [...]',
  arity: [1, Infinity],
  flags: {
    both: '--cascade=string --description=string --dry-run --ignore-not-found --keep-history --no-hooks --timeout=duration',
    3: '--wait',
    4: '--wait[=watcher]',
  },
  effect: 'write',
  async run(call) {
    const { flags } = call;
    const cascade = flags.string('cascade', 'background');
    const options = {
      ...sharedOptions(call),
      dryRun: flags.bool('dry-run') ? ('client' as const) : undefined,
      keepHistory: flags.bool('keep-history'),
      ignoreNotFound: flags.bool('ignore-not-found'),
      propagation: PROPAGATIONS.find((name) => name.toLowerCase() === cascade),
    };
    if (!options.propagation)
      throw new HelmError(`invalid cascade value (${cascade}). Must be "background", "foreground", or "orphan"`);
    for (const name of flags.args) {
      const kept = await uninstallRelease(call, { ...options, name });
      const lines = kept.map(({ kind, metadata }) => `[${kind}] ${metadata.name}\n`).join('');
      if (lines) call.stdout(`These resources were kept due to the resource policy:\n${lines}\n`);
      call.stdout(`release "${name}" uninstalled\n`);
    }
  },
};
