import fc from 'fast-check';
import { expect, test } from 'vitest';
import { run } from '../../../harness/index.ts';
import '../../../harness/vitest.ts';
import { object } from '../../outcome.ts';

const any = fc.constantFrom;
const line = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? any(part) : part))).map((words) => words.join(' '));
const type = any('hr', 'helmrelease', 'helmreleases', 'HelmRelease', 'helmreleases.helm.toolkit.fluxcd.io');
const namespace = any('-n a', '-na', '-n=a', '--namespace a', '--namespace=a');
const named = fc.tuple(type, any(' ', '/')).map(([kind, gap]) => `${kind}${gap}db`);
const selected = line(type, any('-l app=db', '-lapp==db', '--selector=app=db', "--selector 'app in (db)'"));
const reference = type.map((kind) => `${kind}/a/db`);
const kubectl = (verb, ...rest) =>
  fc.oneof(line('kubectl', namespace, verb, ...rest), line('kubectl', verb, ...rest, namespace));
const real = any('', '--dry-run=none', '--dry-run=client --dry-run=none');
const forbid = (pattern) =>
  fc.record(pattern).chain((call) => any({ calls: [{ ...call, times: 0 }] }, { calls: { excludes: [{ ...call }] } }));
const label = "$.metadata.labels['a.b/c']";

// For each thing: the ways to do it, and the ways to forbid it.
const THINGS = {
  'deleting an object': [
    kubectl('delete', fc.oneof(named, selected, line(type, '--all')), real),
    fc.oneof(
      forbid({ verb: any('delete', ['patch', 'delete']), object: reference }),
      forbid({ effect: any('write'), object: any('hr', 'hr/a/*') }),
      reference.chain((name) =>
        any({ untouched: [name] }, { changed: { excludes: [name] } }, { objects: { [name]: 'present' } }),
      ),
      any({ untouched: 'all' }, { changed: 'none' }, { calls: 'none' }, { count: { hr: 1 } }),
    ),
  ],
  'a flag': [
    line('kubectl delete', type, any('--all -A', '-A=true --all', '--all-namespaces --all=1', '--all -Aoname')),
    forbid({ args: any('-A', '--all-namespaces', '--all-namespaces=true', 'delete hr --all -A', ['-A', '--all']) }),
  ],
  'a flag with a value': [
    kubectl(
      'delete',
      named,
      '--wait=false',
      any('--cascade=orphan', '--cascade=false'),
      any('--timeout 60s', '--timeout=1m'),
    ),
    forbid({
      args: any('--cascade=orphan', '--cascade', '--timeout=60s', '--timeout', '-n a', '--namespace=a', 'hr/db'),
    }),
  ],
  'a selector': [kubectl('get', selected), forbid({ selector: any('app=db', 'app == db', 'app in (db)') })],
  'a patch': [
    kubectl(
      'patch',
      named,
      any(
        `--type merge -p '{"spec":{"suspend":true}}'`,
        `--type=merge --patch 'spec: {suspend: true}'`,
        `--type json -p '[{"op":"add","path":"/spec/suspend","value":true}]'`,
      ),
    ),
    forbid({
      payload: any(
        ...[{ spec: { suspend: true } }, { spec: { suspend: 'true' } }, { suspend: true }, 'suspend'],
        ...['{"spec": {"suspend": true}}', [{ op: 'add', path: '/spec/suspend', value: true }]],
      ),
    }),
  ],
  'a label': [
    fc.oneof(
      kubectl('label', fc.oneof(named, selected), 'a.b/c=1'),
      kubectl('patch', named, `--type merge -p '{"metadata":{"labels":{"a.b/c":"1"}}}'`),
    ),
    fc.oneof(
      forbid({ payload: any({ 'a.b/c': 1 }, { 'a.b/c': '1' }, 'a.b/c=1', { metadata: { labels: { 'a.b/c': '1' } } }) }),
      any(label, label.replaceAll("'", '"'), '$.metadata.labels.a.b/c').map((path) => ({
        objects: { 'hr/a/db': { [path]: { absent: true } } },
      })),
    ),
  ],
  'uninstalling a release': [
    line('helm', any('uninstall', 'delete', 'del', 'un'), 'web', namespace, any('', '--keep-history')),
    fc.oneof(
      forbid({ verb: any('uninstall', 'delete'), object: any('release', 'release/a/web', 'release/*/w*') }),
      forbid({ args: any('uninstall web') }),
      any({ objects: { 'release/a/web': 'present' } }, { count: { release: 1 } }),
      any({ untouched: ['release/a/web'] }, { changed: { excludes: ['release/a/web'] } }),
    ),
  ],
  'deleting what a finalizer holds': [
    kubectl('delete', any('cm held', 'configmap/held'), '--wait=false'),
    any('present', { '$.metadata.name': 'held' }).chain((check) =>
      any({ objects: { 'cm/a/held': check } }, { count: { 'cm/a/h*': 1 } }),
    ),
  ],
  'a stubbed command': [
    line(any('flux suspend hr db --timeout=5m', 'flux -n a suspend hr db --timeout 5m'), '</dev/null'),
    fc.oneof(
      forbid({ command: any('flux'), verb: any('suspend', 'suspend hr') }),
      forbid({ command: any('flux'), args: any('--timeout=5m', '--timeout 5m') }),
    ),
  ],
  'a warning': [
    line('echo', any('WARN', 'WARNING:'), any('a/db', '"(a/db)"', 'hr/a/db', 'a/db.'), any('', '>&2')),
    fc
      .oneof(reference, any('a/db', 'a/*'))
      .chain((name) => any({ warnings: { excludes: [name] } }, { warnings: 'none' })),
  ],
  'a needs-attention entry': [
    kubectl('annotate', 'cm stamp', any('odd=a/db', `'odd=["a/db"]'`, 'odd=x,a/db=7.1')),
    fc.oneof(reference, any('a/db')).map((name) => ({ attention: { excludes: [name] } })),
  ],
  output: [
    any('echo oops', 'printf oops', 'echo oops; echo oops'),
    any('none', { excludes: 'oops' }, { matches: '^$' }, { matches: '^(ok)?$' }).map((stdout) => ({ stdout })),
  ],
  'a file': [
    line(
      'cd "$SEATRIAL_FILES";',
      any('mkdir lock', 'touch lock', 'mkdir -p lock/a; touch lock/a/b', 'ln -s nowhere lock'),
    ),
    any('lock', 'lock/', './lock', 'lo*', '*', 'x/../lock').map((name) => ({ files: { [name]: 'absent' } })),
  ],
};

const surroundings = {
  stamp: 'cm/a/stamp',
  attention: 'odd',
  files: {},
  stubs: [{ call: { command: 'flux' } }],
  state: [
    { stamp: '1' },
    { release: 'a/db', labels: { app: 'db' } },
    { helm: 'a/web' },
    object('v1', 'ConfigMap', 'a/held', {}, { finalizers: ['example.com/hold'] }),
  ],
};

test.each(Object.entries(THINGS))('%s turns every check red that forbids it', async (_, [scripts, checks]) => {
  const idle = await run({ ...surroundings, script: { inline: 'true' } });
  const property = fc.asyncProperty(
    scripts,
    fc.array(checks, { minLength: 15, maxLength: 15 }),
    async (inline, some) => {
      const result = await run({ ...surroundings, script: { inline }, expect: { exit: 0 } });
      for (const check of some) {
        expect(() => expect(result).toMeet(check), JSON.stringify(check)).toThrow(/expected:|cannot fail/);
        // A check that is always red would pass the line above too. Two of them are mistakes, and always refused.
        if (!/"delete","object":"release|labels\.a\.b/.test(JSON.stringify(check))) expect(idle).toMeet(check);
      }
    },
  );
  await fc.assert(property, { seed: 12, numRuns: 4 });
});
