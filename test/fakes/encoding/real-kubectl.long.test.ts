import { execa } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDocuments, readAsKubectl } from '../../../fakes/encoding/documents.ts';
import { toYaml } from '../../../fakes/encoding/yaml-write.ts';
import { goJson } from '../../../fakes/go/json.ts';
import { needs, REAL } from '../../needs.ts';
import { project } from '../../project.ts';
import { SEEDED, value } from './values.ts';

const SAMPLES = [
  'a:\n  b: 1\n  c:\n  - x\n  - y: 2\n    z: "q r"\nd: [1, {e: f}, \'g\']\n',
  'a: |\n  one\n   two\n\nb: >-\n  x\n  y\n\n  z\nc: &n {k: v}\nd:\n  <<: *n\n  e: !!str 5 # c\n',
  'a:\n- - 1\n  - 2\n- ? k\n  : v\n- long text\n  goes on\n- "a\n  b\\n"\n- {x: [1,\n  2], y}\n',
];
const SLIPS = [...' \n\t:-#"\'[]{},?|>\\%', '', '\n  ', ': ', '- ', '&n ', '*n', '!t ', '...\n', '|+\n'];

/** Has the real kubectl read files and print them again, with no cluster. */
function reprint(files, format) {
  const { folder } = project({ ...files, kubeconfig: '' });
  const args = ['label', '--local', '--kubeconfig=kubeconfig', '--filename=.', 'absent-', `--output=${format}`];
  return execa(REAL[2], args, { cwd: folder, reject: false, stripFinalNewline: false });
}

needs(...REAL)('beside the real kubectl', () => {
  test.each([
    ['yaml', toYaml],
    ['json', (object) => `${goJson(object, { indent: 4 })}\n`],
  ])('values are written the same as %s', async (format, write) => {
    // Go reads YAML's rarer line breaks back as other text, and escapes every character after a leading byte-order mark.
    const values = fc
      .sample(value, { ...SEEDED, numRuns: 3000 })
      .filter((v) => !/\\u2028|[\x85\ufeff]/.test(goJson(v)));
    const object = { apiVersion: 'x/v1', kind: 'T', metadata: { name: 't', labels: {} }, values };
    const { stdout } = await reprint({ 'values.json': goJson(object) }, format);
    expect(write(object).split('\n')).toEqual(stdout.split('\n'));
  });

  test('YAML with slips in it is refused, or read the same', async () => {
    const slip = fc.tuple(fc.noBias(fc.nat(80)), fc.nat(2), fc.constantFrom(...SLIPS));
    const texts = fc
      .sample(fc.tuple(fc.constantFrom(...SAMPLES), fc.array(slip, { minLength: 1, maxLength: 2 })), {
        ...SEEDED,
        numRuns: 1500,
      })
      .map(([sample, slips], i) => {
        const body = slips.reduce((text, [at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut), sample);
        return `kind: T\napiVersion: x/v1\nmetadata: {name: t${i}, labels: {}}\n${body}`;
      });
    const { stdout } = await reprint(Object.fromEntries(texts.map((text, i) => [`${i}.yaml`, text])), 'json');
    const real = new Map(parseDocuments(stdout).map((object) => [object.metadata.name, object]));
    expect(real.size).toBeGreaterThan(400);
    texts.forEach((text, i) => expect(readAsKubectl(text).documents[0], text).toEqual(real.get(`t${i}`)));
  });
});
