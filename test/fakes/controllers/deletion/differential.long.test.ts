import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { nameOf } from '../../../../fakes/controllers/controller.ts';
import { distinct } from '../../../../fakes/values/groups.ts';
import { realBackend } from '../../../../harness/backends/real/backend.ts';
import { needs, REAL } from '../../../needs.ts';
import { HELD, object, ownedBy } from './objects.ts';
import { play } from './play.ts';

// A longer search: SEATRIAL_SEED=7 SEATRIAL_GRAPHS=300 npx vitest run test/fakes/controllers/deletion/differential
const seed = Number(process.env.SEATRIAL_SEED ?? 1);
const numRuns = Number(process.env.SEATRIAL_GRAPHS ?? 40);

const SIZE = 8;
const ROOTS = 2;
const SPARE = 1;
const WAYS = ['background', 'foreground', 'orphan'];
const TYPES = [
  ['v1', 'ConfigMap', 'shop'],
  ['v1', 'Secret', 'shop'],
  ['example.com/v1', 'Database', 'shop'],
  ['example.com/v1', 'Database', 'shop'],
  ['v1', 'ConfigMap', 'blog'],
  ['example.com/v1', 'Tenant', undefined],
];

const edge = fc.record({ to: fc.nat(SIZE), blocks: fc.boolean() });
const node = fc.record({
  type: fc.constantFrom(...TYPES),
  edges: fc.array(edge, { minLength: 1, maxLength: 2 }),
  isHeld: fc.nat(3).map((n) => n === 0),
});
const graph = fc.record({
  nodes: fc.array(node, { minLength: SIZE, maxLength: SIZE }),
  steps: fc.array(fc.record({ way: fc.constantFrom(...WAYS), target: fc.nat(3) }), { minLength: 2, maxLength: 2 }),
});

/** Each object is owned by earlier ones, or by one that is missing. Its labels say which calls delete it. */
function objectsOf({ nodes, steps }, g) {
  const given = nodes.map(({ edges }, i) =>
    i < ROOTS ? [] : edges.map(({ to, blocks }) => ({ to: to === SIZE ? SIZE : to % i, blocks })),
  );
  const edges = steps.some(({ way }) => way === 'foreground') ? withoutRaces(given, nodes) : given;
  const objects = [];
  for (const [i, { type, isHeld }] of nodes.entries()) {
    const [apiVersion, kind, namespace] = type;
    const ownerReferences = distinct(edges[i], ({ to }) => to).map(({ to, blocks }) => ({
      ...ownedBy(objects[to] ?? object('v1', 'ConfigMap', `missing-${g}`)).ownerReferences[0],
      blockOwnerDeletion: blocks,
    }));
    const labels = Object.fromEntries(steps.map(({ way, target }, n) => [`step-${n}`, target === i ? way : 'none']));
    const metadata = { namespace, labels, ownerReferences, ...(isHeld && HELD) };
    objects.push(object(apiVersion, kind, `graph-${g}-${i}`, metadata));
  }
  return objects;
}

/**
 * What a real foreground cascade leaves can depend on the order of the collector's workers: where it reaches an object
 * by two ways, and where an owner does not wait for a dependent. So only the spare root is a second owner, and only a
 * leaf under a free owner does not block.
 */
function withoutRaces(edges, nodes) {
  const owners = new Set(edges.map(([first]) => first?.to));
  return edges.map((own, i) =>
    own.map(({ to, blocks }, n) => {
      const owner = n > 0 ? SPARE : to === SPARE ? 0 : to;
      return { to: owner, blocks: blocks || owners.has(i) || nodes[owner]?.isHeld === true };
    }),
  );
}

const KINDS = 'configmaps,secrets,databases,tenants';
const SHOW = `sleep 2; kubectl get ${KINDS} -A -l step-0 -o json | jq -c .items`;
const deletions = (n) =>
  WAYS.map((way) => `kubectl delete ${KINDS} -A -l step-${n}=${way} --cascade=${way} --wait=false >/dev/null`);
const SCRIPT = ['set -e', SHOW, ...deletions(0), SHOW, ...deletions(1), SHOW].join('\n');

const summary = (each) => {
  const { ownerReferences = [], finalizers = [], deletionTimestamp } = each.metadata;
  const owners = ownerReferences.map(({ name, blockOwnerDeletion }) => name + (blockOwnerDeletion ? '!' : ''));
  // Which references an object still has when it is deleted depends on which of its owners went first.
  return `${nameOf(each)} with [${finalizers}] ${deletionTimestamp ? 'terminating' : `of [${owners}]`}`;
};

needs(...REAL)('generated graphs of owners', () => {
  const real = realBackend();
  afterAll(() => real.stop());

  test('are collected alike by the fake and by kube-controller-manager', async () => {
    const state = fc.sample(graph, { seed, numRuns, unbiased: true }).flatMap(objectsOf);
    const [got, wanted] = await Promise.all(
      [undefined, real].map(async (backend) => {
        const { stdout, stderr, exit } = await play(state, SCRIPT, { backend });
        expect({ exit, stderr }).toEqual({ exit: 0, stderr: '' });
        return stdout
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).map(summary));
      }),
    );
    expect(got).toEqual(wanted);
    expect(new Set([state, ...wanted].map(({ length }) => length)).size, 'each stage removes some').toBe(4);
  });
});
