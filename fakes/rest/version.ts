export const RELEASE = { major: '1', minor: '34' };
export const BUILD = {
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

/** The release whose behaviour the fakes follow. */
export const SERVER_VERSION = { ...RELEASE, ...COMPATIBILITY, ...BUILD };
