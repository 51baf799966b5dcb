import fc from 'fast-check';
import { quote } from '../../fakes/shim/scripts.ts';

/** JSON texts rather than values, since the spelling of a number matters. */
const SCALARS = String.raw`null true false 0 -1 1.0 7.10 1e3 1e21 0.000001 9007199254740993 "" "7.10" "010" "0x1F" "1e3"
  "yes" "no" "null" "~" "12:30" "2024-01-02" "a:\u0020b" "#x" "\u0020pad\u0020" "<&>" "line\nbreak\n" "tab\t" "é😀" "it's" "\"q\""
  "back\\slash" "-" "*"`.split(/\s+/);
const KEYS = ['a', 'b', 'a', 'b', 'version', 'x.y', 'a/b', '~', '', '10', '9', 'y', '__proto__', 'constructor'];

const pick = (...choices) => fc.constantFrom(...choices);
const key = pick(...KEYS);
const scalar = pick(...SCALARS);
const text = pick(...SCALARS.filter((json) => json.startsWith('"')));
const objectOf = (keys, values) =>
  fc
    .uniqueArray(fc.tuple(keys, values), { maxLength: 3, selector: ([name]) => name })
    .map((fields) => `{${fields.map(([name, json]) => `"${name}":${json}`).join()}}`);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    scalar,
    objectOf(key, tie('value')),
    fc.array(tie('value'), { maxLength: 2 }).map((items) => `[${items.join()}]`),
  ),
}));

/** A template whose holes are arbitraries. */
const joined = (parts, ...holes) => fc.tuple(...holes).map((filled) => String.raw({ raw: parts }, ...filled));
const word = (arbitrary) => arbitrary.map(quote);

const name = pick('one', 'one', 'two', 'three');
const target = joined`${pick('hr', 'hr', 'cm')} ${name}`;
const pointer = fc
  .array(pick('a', 'b', 'a', 'b', 'x.y', 'a~1b', '0', '-', '__proto__'), { maxLength: 2 })
  .map((keys) => `"${['/spec/values', ...keys].join('/')}"`);
const operation = fc.oneof(
  joined`{"op":"${pick('add', 'add', 'replace', 'test')}","path":${pointer},"value":${value}}`,
  joined`{"op":"remove","path":${pointer}}`,
  joined`{"op":"${pick('copy', 'move')}","from":${pointer},"path":${pointer}}`,
);
const data = objectOf(pick('a', 'b', 'x.y', '10', '9'), fc.oneof({ arbitrary: text, weight: 8 }, pick('null', '1')));
const manifest = fc.oneof(
  joined`{"apiVersion":"helm.toolkit.fluxcd.io/v2","kind":"HelmRelease","metadata":{"name":"${name}"},"spec":{"values":${value}}}`,
  joined`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"${name}"},"data":${data}}`,
);
const label = joined`${pick('a', 'b', 'example.com/c')}${pick('=1', '=2', '=', '=a b', '-')}`;
const selector = pick('a', '!a', 'a=1', 'a!=1', 'a in (1,2)', 'b notin (2),a', 'a=', 'a>1');
const path = joined`.spec.values${pick('', '.a', '.b', '.a.a', '.b[0]', '.version')}`;

const WRITES = [
  joined`kubectl patch hr ${name} --type=merge -p ${word(joined`{"spec":{"values":${value}}}`)}`,
  joined`kubectl patch hr ${name} --type=merge -p ${word(joined`{"spec":{"values":${objectOf(key, value)}}}`)}`,
  joined`kubectl patch hr ${name} --type=json -p ${word(joined`[${operation}]`)}`,
  joined`kubectl patch hr ${name} --type=merge ${pick('--subresource=status', '')} -p ${word(joined`{"status":{"a":${value}}}`)}`,
  joined`kubectl patch cm ${name} --type=${pick('merge', 'strategic')} -p ${word(joined`{"data":${data}}`)}`,
  joined`kubectl ${pick('apply', 'apply', 'create', 'replace', 'apply --server-side --force-conflicts')} -f - <<<${word(manifest)}`,
  joined`kubectl ${pick('label', 'annotate')} ${target} ${word(label)} ${pick('--overwrite', '')}`,
  joined`kubectl get ${target} -o ${pick('json', 'yaml')} | kubectl ${pick('replace', 'apply')} -f -`,
  joined`kubectl patch ${target} --type=merge -p '{"metadata":{"finalizers":${pick('null', '["example.com/hold"]')}}}'`,
  joined`kubectl delete ${target} --wait=false ${pick('--ignore-not-found', '')}`,
];
const READS = [
  joined`kubectl get ${target} -o ${pick('json', 'yaml', 'yaml')}`,
  joined`kubectl get hr,cm -l ${word(selector)} -o name`,
  joined`kubectl get hr -o ${word(joined`custom-columns=NAME:.metadata.name,VALUE:${path}`)}`,
  // When a template fails, kubectl dumps the object with Go's pointers and its random order of keys.
  joined`kubectl get hr ${name} -o ${word(joined`jsonpath={${path}}`)} 2>/dev/null`,
  joined`kubectl get hr ${name} -o ${word(joined`go-template={{.spec.values${pick('', '.a', '.b')}}}`)} 2>/dev/null | head -n 1`,
];

/** One shell command that reads or writes the HelmReleases and ConfigMaps `one`, `two` and `three`. */
export const command = fc.oneof(...WRITES, ...READS);
