import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NotModelled } from '../../../fakes/values/errors.ts';
import { objectPrinter } from '../../../fakes/printers/object-printer.ts';
import { PrintError } from '../../../fakes/printers/printer.ts';
import { SEEDED, value } from '../encoding/values.ts';

async function print(options, ...objects) {
  const printer = await objectPrinter(options, () => Promise.reject(new Error('no files here')));
  const chunks = [];
  for (const object of objects) printer(object, (chunk) => chunks.push(Buffer.from(chunk)));
  return Buffer.concat(chunks).toString();
}

test('managed fields are hidden only in JSON and YAML, and only unless asked for', async () => {
  const list = { items: [{ metadata: { managedFields: [1] } }] };
  expect(await print({ output: 'yaml' }, list)).toBe('items:\n- metadata: {}\n');
  expect(await print({ output: 'json', showManagedFields: true }, list)).toContain('managedFields');
  expect(await print({ output: 'jsonpath={..managedFields}' }, list)).toBe('[1]');
});

test('later objects get a separator in YAML, and no headers in columns', async () => {
  expect(await print({ output: 'yaml' }, { a: 1 }, { a: 2 })).toBe('a: 1\n---\na: 2\n');
  expect(await print({ output: 'custom-columns=A:a' }, { a: 1 }, { a: 2 })).toBe('A\n1\n2\n');
});

test("the keys of JavaScript's own objects are ordinary data", async () => {
  const object = JSON.parse('{"__proto__": {"a": 1}}');
  expect(await print({ output: 'jsonpath={.__proto__.a}|{.constructor}' }, object)).toBe('1|');
  expect(await print({ output: 'template={{.__proto__.a}}|{{.constructor}}' }, object)).toBe('1|<no value>');
});

const GRAMMARS = {
  jsonpath: ['{', '}', `.v .a .. .* [0] [-1] [*] [1:] [0,1] ['a'] [?(@.a==1)] [?(@>"a")] [?( range end "x" 1.5 @ ' }{`],
  'go-template': [
    '{{',
    '}}',
    `. .v .v.a $ $x := | ( ) 1 2.5 "%5.2v" "%d%x%q" nil if range with else end index slice len eq lt and not printf js
      base64decode exists template "output" }}{{ }}{{end`,
  ],
};

test.each(Object.entries(GRAMMARS))(
  'any %s prints or is refused, and never crashes',
  async (output, [open, close, words]) => {
    const source = fc
      .array(fc.constantFrom(...words.split(/\s+/)), { maxLength: 6 })
      .map((all) => open + all.join(' ') + close);
    const outcomes = new Set();
    const isHandled = (template, v) =>
      print({ output, template }, { v }).then(
        () => outcomes.add('printed').size > 0,
        (error) => outcomes.add('refused') && (error instanceof PrintError || error instanceof NotModelled),
      );
    await fc.assert(fc.asyncProperty(source, value, isHandled), { ...SEEDED, numRuns: 4000 });
    expect([...outcomes].sort()).toEqual(['printed', 'refused']);
  },
);
