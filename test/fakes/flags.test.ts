import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { firstWord, flagTable, parseFlags } from '../../fakes/flags.ts';

const TABLE = flagTable(
  `-n,--namespace=string -A,--all -q,--quiet --dry-run[=unchanged] --count=int --timeout=duration
   -f,--file=slice --set=array`,
  '--prune',
);
const parse = (...args) => parseFlags(args, TABLE);

describe('parseFlags', () => {
  test.each([['-n x'], ['-nx'], ['-n=x'], ['--namespace x'], ['--namespace=x'], ['-Aqn x'], ['-n y -n x']])(
    '%s sets the namespace',
    (line) => {
      const flags = parse('a', ...line.split(' '), 'b');
      expect([flags.string('namespace'), flags.args, flags.error]).toEqual(['x', ['a', 'b'], undefined]);
    },
  );

  test('a flag that may stand bare never takes the next argument', () => {
    const flags = parse('--dry-run', 'client', '--all', 'false');
    expect([flags.string('dry-run'), flags.bool('all'), flags.args]).toEqual(['unchanged', true, ['client', 'false']]);
  });

  test('any other flag takes the next argument, whatever it looks like', () => {
    const flags = parse('-n', '--all');
    expect([flags.string('namespace'), flags.has('all')]).toEqual(['--all', false]);
  });

  test('nothing after -- is a flag', () => {
    const flags = parse('a', '-', '--', '-n', '--');
    expect([flags.args, flags.dashAt]).toEqual([['a', '-', '-n', '--'], 2]);
  });

  test('a slice is split as CSV and an array is not', () => {
    const flags = parse('-f', 'a,"b,""c"""', '-f', '', '-f', 'd,', '--set', 'a,b');
    expect([flags.list('file'), flags.list('set')]).toEqual([['a', 'b,"c"', 'd', ''], ['a,b']]);
  });

  test('numbers and durations are read as Go reads them', () => {
    expect(['010', '0x10', '-3', '0'].map((text) => parse('--count', text).int('count', 9))).toEqual([8, 16, -3, 0]);
    const durations = ['1h2m3.5s', '-1s', '0', '250ms'].map((text) => parse('--timeout', text).duration('timeout', 9));
    expect(durations).toEqual([3_723_500, -1000, 0, 250]);
  });

  test('a real flag that is not modelled is noted, and is no error', () => {
    expect(parse('--prune', '-A')).toMatchObject({ unmodelled: ['prune'], error: undefined });
  });

  test.each([
    ['--colour=x', 'unknown flag: --colour'],
    ['--constructor', 'unknown flag: --constructor'],
    ['-Azq', "unknown shorthand flag: 'z' in -zq"],
    ['---x', 'bad flag syntax: ---x'],
    ['--namespace', 'flag needs an argument: --namespace'],
    ['-An', "flag needs an argument: 'n' in -n"],
    ['--all=yes', 'invalid argument "yes" for "-A, --all" flag: strconv.ParseBool: parsing "yes": invalid syntax'],
    ['--count=08', 'invalid argument "08" for "--count" flag: strconv.ParseInt: parsing "08": invalid syntax'],
    ['--timeout=5', 'invalid argument "5" for "--timeout" flag: time: missing unit in duration "5"'],
    ['--timeout=1d', 'invalid argument "1d" for "--timeout" flag: time: unknown unit "d" in duration "1d"'],
    ['--timeout=', 'invalid argument "" for "--timeout" flag: time: invalid duration ""'],
  ])('%s is refused', (arg, message) => {
    expect(parse(arg).error).toBe(message);
  });

  test('the first mistake is kept, and the rest is still read', () => {
    const flags = parse('--one', '--two', 'a', '-n', 'x');
    expect([flags.error, flags.args, flags.string('namespace')]).toEqual(['unknown flag: --one', ['a'], 'x']);
  });

  test('every spelling of any values, among any arguments, reads back the same', () => {
    const spellings = [(v) => ['--set', v], (v) => [`--set=${v}`], (v) => ['-An', v], (v) => [`--namespace=${v}`]];
    const flag = fc.record({ spelling: fc.nat(spellings.length - 1), value: fc.string({ unit: 'binary' }) });
    const argument = fc.string().filter((text) => !text.startsWith('-'));
    const property = fc.property(fc.array(fc.oneof(flag, argument)), (parts) => {
      const flags = parse(
        ...parts.flatMap((part) => (part.value === undefined ? part : spellings[part.spelling](part.value))),
      );
      const values = (wanted) => parts.filter(({ spelling }) => wanted.includes(spelling)).map(({ value }) => value);
      expect(flags.error).toBeUndefined();
      expect(flags.args).toEqual(parts.filter((part) => typeof part === 'string'));
      expect([flags.list('set'), flags.list('namespace')]).toEqual([values([0, 1]), values([2, 3])]);
    });
    fc.assert(property, { seed: 1 });
  });
});

test.each([
  ['-n get patch x', 'patch', '-n get x'],
  ['--all get', 'get', '--all'],
  ['-nx --namespace=y get', 'get', '-nx --namespace=y'],
  ['--unknown get cm', 'cm', '--unknown get'],
])('the subcommand of %s is %s', (line, word, rest) => {
  expect(firstWord(line.split(' '), TABLE)).toEqual({ word, rest: rest.split(' ') });
});

test('no subcommand follows --', () => {
  expect(firstWord(['--', 'get'], TABLE)).toBeUndefined();
});
