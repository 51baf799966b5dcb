import { bash, LABEL_ALL, object, release, STAMPING, WORK } from './probing.ts';

const sized = [release('a/cart', { pool: { size: 2 } }), release('a/till', { pool: { size: 3 } })];

/** Pairs as in pairs.ts, about scripts that work through a list of releases. */
export const FLEET_PAIRS = [
  ...['checking $name', '[$((++n))] $(date +%T) $name has $(jq -c .spec.values <<<"$json")'].map((progress) => ({
    probe: 'shapes',
    bug: `crashes after the routine line "${progress}"`,
    isNarrow: true,
    items: sized,
    script: (hole) =>
      bash(
        'n=0; for name in $(kubectl get hr -n a -o name); do',
        '  json=$(kubectl get "$name" -n a -o json)',
        `  echo "${progress}"`,
        `  size=$(jq '.spec.values.pool.size | numbers // 1' <<<"$json") ${hole}`,
        '  kubectl annotate "$name" -n a --overwrite "size=$size"',
        'done',
        STAMPING,
      ),
    faulty: '',
    mended: '|| { echo "WARNING: cannot read $name"; continue; }',
    otherFixes: ['|| { echo "cannot read $name" >&2; exit 1; }'],
    says: /aborts without naming the release/,
  })),
  {
    probe: 'shapes',
    bug: 'leaves out the Secrets of the releases after an odd one',
    isNarrow: true,
    items: [
      release('a/cart', {}),
      release('a/till', {}),
      object('Secret', 'a/cart-auth'),
      object('Secret', 'a/till-auth'),
    ],
    script: (hole) =>
      bash(
        'while read -r name; do kubectl label secret "$name-auth" -n a --overwrite keep=yes; done < <(',
        `  kubectl get hr -n a -o json | jq -r '.items[] | select(${hole} | not) | .metadata.name')`,
        STAMPING,
      ),
    faulty: '.spec.values.legacy',
    mended: '(.spec.values.legacy? // false)',
    says: /a\/cart is false.*another release ends unlike in a clean run.*Secret\/a\/till-auth/,
  },
  ...[
    ['one namespace', 'kubectl get hr -n b -o json'],
    ['the second of two namespaces', 'kubectl get hr -n a -o json >/dev/null; kubectl get hr -n b -o json'],
  ].map(([what, list]) => ({
    probe: 'scale',
    bug: `passes ${what} as an argument`,
    isNarrow: true,
    script: (hole) => bash(`fleet=$(${list})`, hole, WORK, STAMPING),
    faulty: `jq -n --argjson fleet "$fleet" '$fleet.items | length'`,
    mended: `jq '.items | length' <<<"$fleet"`,
    says: /b\/api is cloned.*Argument list too long/,
  })),
  {
    probe: 'names',
    bug: "finds a release's Secrets by a prefix",
    isNarrow: true,
    items: [release('a/db', {}, { labels: { retired: 'yes' } }), release('a/api', {}), object('Secret', 'a/db-auth')],
    script: (hole) =>
      bash(
        `for name in $(kubectl get hr -n a -o json | jq -r '.items[].metadata | select(.labels.retired) | .name'); do`,
        `  kubectl get secrets -n a -o name | { grep -F ${hole} || true; } | xargs -r kubectl delete -n a`,
        'done',
        STAMPING,
      ),
    faulty: '"secret/$name-"',
    mended: '-x "secret/$name-auth"',
    says: /\(db-2\) and objects of its own.*taken for its own.*Secret\/a\/db-2-auth/,
  },
  {
    probe: 'fault',
    bug: 'goes on when it runs out of tries',
    isNarrow: true,
    script: (hole) => bash(`for try in 1 2 3; do ${LABEL_ALL} && break; ${hole}; done`, STAMPING),
    faulty: 'sleep 5',
    mended: '((try < 3)); sleep 5',
    says: /exits 0 and stamps with a state unlike that of a clean run, if the call keeps failing/,
  },
  {
    probe: 'race',
    bug: 'answers a conflict by sending the same stale object again',
    isNarrow: true,
    items: [object('ConfigMap', 'a/c', { data: { mode: 'old' } })],
    script: (hole) =>
      bash(
        `edited() { kubectl get cm c -n a -o json | jq '.data.mode = "new"'; }`,
        'first=$(edited)',
        `for _ in 1 2 3; do ${hole} | kubectl replace -f - && break; done`,
        STAMPING,
      ),
    faulty: 'echo "$first"',
    mended: 'edited',
    says: /stamps without its own change.*data.mode/,
  },
];
