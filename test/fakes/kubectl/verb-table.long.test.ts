import { execa } from 'execa';
import { expect, test } from 'vitest';
import { flagTable } from '../../../fakes/flags.ts';
import { GLOBAL_FLAGS, UNMODELLED_GLOBAL_FLAGS } from '../../../fakes/kubectl/command-line/connection.ts';
import { VERBS } from '../../../fakes/kubectl/verb-table.ts';
import { needs, REAL } from '../../needs.ts';

needs(...REAL)("against the real kubectl's help", () => {
  const kubectl = REAL.find((program) => program.endsWith('kubectl'));
  const help = async (...args) => (await execa(kubectl, args, { env: { KUBECONFIG: '/dev/null' } })).stdout;
  const flagsIn = (text) =>
    [...text.matchAll(/^ {4}(?:-(\w), )?--([\w-]+)=(.*):$/gm)].map(
      ([, short, name, value]) => `${short ?? ''} ${name} ${/^(true|false)$/.test(value) ? 'bool' : 'value'}`,
    );
  // The help leaves out --help and the deprecated --record.
  const flagsOf = (modelled, unmodelled) =>
    flagTable(modelled, unmodelled)
      .filter(({ name }) => name !== 'help' && name !== 'record')
      .map(({ short = '', name, type }) => `${short} ${name} ${type === 'bool' ? 'bool' : 'value'}`);

  test('the global flags are all there', async () => {
    expect(flagsOf(GLOBAL_FLAGS, UNMODELLED_GLOBAL_FLAGS).sort()).toEqual(flagsIn(await help('options')).sort());
  });

  test.each(Object.entries(VERBS).filter(([, verb]) => !verb.hasOtherFlags))(
    '%s has its flags and subcommands',
    async (name, verb) => {
      const text = await help(...name.split(' '), '--help');
      expect(flagsOf(verb.flags, verb.unmodelledFlags).sort()).toEqual(flagsIn(text).sort());
      const listed = /^Available Commands:\n(.*?)\n\n/ms.exec(text)?.[1].match(/(?<=^ {2})[\w-]+/gm) ?? [];
      const children = Object.keys(VERBS).filter((each) => each.replace(/ \S+$/, '') === name && each !== name);
      expect(children).toEqual(listed.map((child) => `${name} ${child}`));
    },
  );
});
