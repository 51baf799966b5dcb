import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { maskOf } from '../../../../harness/state/secrets/secret-mask.ts';

const SIGNS = [...' !"#$%&\'()*+,/:;<=>?@[\\]^`{|}~\t\x1bä€😀'];
const VALUES = [
  'Pässwört-2024',
  'a!pw$9&x',
  ...SIGNS.map((sign, i) => `Zq8x${sign}${SIGNS[(i * 7) % SIGNS.length]}Wv3m`),
];
const secret = (value) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { v: value } });

test.each([
  ['set -x', 'set -x; : "$v" "x=$v;"; set +x'],
  ['printf %q', 'printf "%q\\n" "$v" "x=$v;"'],
  ['declare -p', 'declare -p v; echo "${v@Q}"'],
  ['set -x on printf %q', 'printf -v q %q "$v"; set -x; : "$q"; set +x'],
])('a value is masked as bash quotes it in %s', (_, body) => {
  const { text } = maskOf(VALUES.map(secret), {});
  for (const LC_ALL of ['C', 'C.UTF-8']) {
    const script = `exec 2>&1; for v; do ${body}; done`;
    const shown = execFileSync('bash', ['-c', script, '-', ...VALUES], { env: { ...process.env, LC_ALL } }).toString();
    expect(shown).toContain('Wv3m');
    expect(text(shown)).not.toMatch(/Zq8x|Wv3m|ssw|pw/);
  }
});

test('a value is masked as jq encodes it', () => {
  const program = '$ARGS.positional[] | ., @uri, @sh, ({v: .} | tojson)';
  const shown = execFileSync('jq', ['-n', '--ascii-output', program, '--args', ...VALUES]).toString();
  expect(shown).toContain('Wv3m');
  expect(maskOf(VALUES.map(secret), {}).text(shown)).not.toMatch(/Zq8x|Wv3m|ssw|pw/);
});
