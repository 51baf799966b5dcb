import path from 'node:path';
import { execa } from 'execa';
import { ROOT } from '../../../project.ts';

export const BATS = path.join(ROOT, 'node_modules/bats/bin/bats');

export function realBats(args, cwd, options = {}) {
  return execa(BATS, args, { cwd, reject: false, stdin: 'ignore', ...options });
}

/** A case file of tests that are each {name, fails?, skip?, tags?, script?}. */
export function asCases(tests) {
  return {
    cases: tests.map(({ fails, script = `exit ${fails ? 1 : 0}`, ...keys }) => ({
      ...keys,
      script: { inline: script },
    })),
  };
}

/** The same tests for bats. */
export function asBats(tests) {
  const blocks = tests.map(({ name, fails, skip, tags = [] }) => {
    const body = skip ? `skip '${skip}'` : String(!fails);
    return `# bats test_tags=${tags.join(',')}\n@test "${name.replaceAll('"', '\\"')}" {\n  ${body}\n}\n`;
  });
  return blocks.join('');
}

export function planAndResults({ stdout }) {
  return stdout.split('\n').filter((line) => /^(1\.\.|ok |not ok )/.test(line));
}
