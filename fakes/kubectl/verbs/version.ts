import { toYaml } from '../../encoding/yaml-write.ts';
import { refuse } from '../failure.ts';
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
    run(world) {
      const serverVersion = flags.bool('client') ? undefined : SERVER_VERSION;
      const all = { clientVersion: { ...RELEASE, ...BUILD }, kustomizeVersion: KUSTOMIZE_VERSION, serverVersion };
      if (flags.string('output') === 'json') return world.stdout(`${JSON.stringify(all, undefined, 2)}\n`);
      if (flags.string('output') === 'yaml') return world.stdout(`${toYaml(all)}\n`);
      world.stdout(`Client Version: ${BUILD.gitVersion}\nKustomize Version: ${KUSTOMIZE_VERSION}\n`);
      if (serverVersion) world.stdout(`Server Version: ${serverVersion.gitVersion}\n`);
    },
  }),
};
