import { toYaml } from '../../encoding/yaml-write.ts';
import { collect, refuse, throwAll } from '../failure.ts';
import type { Verb } from '../verb.ts';

const RELEASE = { major: '1', minor: '34' };
const BUILD = {
  gitVersion: 'v1.34.3',
  gitCommit: 'df11db1c0f08fab3c0baee1e5ce6efbf816af7f1',
  gitTreeState: 'archive',
  buildDate: '2025-12-11T01:14:52Z',
  goVersion: 'go1.25.5',
  compiler: 'gc',
  platform: 'linux/amd64',
};
const COMPATIBILITY = {
  emulationMajor: '1',
  emulationMinor: '34',
  minCompatibilityMajor: '1',
  minCompatibilityMinor: '33',
};
const KUSTOMIZE_VERSION = 'v5.7.1';

/** The release whose behaviour the fakes follow. */
export const SERVER_VERSION = { ...RELEASE, ...COMPATIBILITY, ...BUILD };

export const version: Verb = {
  summary: `Client and server are ${BUILD.gitVersion}`,
  flags: '--client -o,--output=string',
  effect: 'read',
  check: ({ args, flags }) =>
    refuse(
      [args.length > 0, `extra arguments: [${args.join(' ')}]`],
      [!['', 'json', 'yaml'].includes(flags.string('output')), "--output must be 'yaml' or 'json'"],
    ),
  plan: ({ flags }) => ({
    targets: [],
    effect: flags.bool('client') ? 'none' : 'read',
    async run(world) {
      const errors: Error[] = [];
      if (!flags.bool('client')) await collect(errors, () => world.gate?.send({ verb: 'get', path: '/version' }));
      world.stdout(describe(flags.string('output'), flags.bool('client') || errors[0] ? undefined : SERVER_VERSION));
      throwAll(errors);
    },
  }),
};

function describe(output: string, serverVersion: typeof SERVER_VERSION | undefined): string {
  const all = { clientVersion: { ...RELEASE, ...BUILD }, kustomizeVersion: KUSTOMIZE_VERSION, serverVersion };
  if (output === 'json') return `${JSON.stringify(all, undefined, 2)}\n`;
  if (output === 'yaml') return `${toYaml(all)}\n`;
  const server = serverVersion ? `Server Version: ${serverVersion.gitVersion}\n` : '';
  return `Client Version: ${BUILD.gitVersion}\nKustomize Version: ${KUSTOMIZE_VERSION}\n${server}`;
}
