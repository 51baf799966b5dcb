import type { ResourceType } from '../../cluster/api.ts';
import { sortBy } from '../../printers/sort-by.ts';
import { printTable } from '../../printers/table.ts';
import type { World } from '../../tool.ts';
import { NotModelled } from '../../values/errors.ts';
import { runsOf } from '../../values/groups.ts';
import type { JsonObject, KubeObject } from '../../values/json.ts';
import { collect, flatten, refuse, throwAll, unlessFailed, usageFailure } from '../failure.ts';
import { formatOf, listOf, printer } from '../output.ts';
import { watchChanges } from '../requests/watch.ts';
import { type Located, type Place, readQuery } from '../targets/query.ts';
import { gather, type Gathered } from '../targets/visit.ts';
import { type Call, FILES, KUSTOMIZE, PRINTING, SELECTING, type Verb } from '../verb.ts';
import { planRawGet } from './raw.ts';

export const get: Verb = {
  summary:
    'Objects by name, selector or file, as a table or in any output format; `--raw` for an object, a list or health; `--watch` for 30 minutes on the virtual clock',
  flags: `${FILES} ${PRINTING} ${SELECTING} --chunk-size=int --ignore-not-found -L,--label-columns=slice --no-headers
    --raw=string --show-kind --show-labels --sort-by=string --subresource=string -w,--watch --watch-only`,
  unmodelledFlags: `${KUSTOMIZE} --output-watch-events --server-print`,
  effect: 'read',
  check({ flags }) {
    const output = flags.string('output');
    const isTable = output === '' || output === 'wide';
    refuse([flags.bool('show-labels') && !isTable, `--show-labels option cannot be used with ${output} printer`]);
  },
  async plan(call) {
    if (call.flags.string('raw') !== '') return planRawGet(call);
    const query = await readQuery(call, call.args, true);
    return {
      ...query.meaning,
      async run(world) {
        if (call.args.length === 0 && call.flags.list('filename').length === 0) throw noType(call, world);
        const located = query.locate(world.api.types);
        const ignoreNotFound = call.flags.bool('ignore-not-found');
        const gathered = await gather(call, world.api, located, { fetch: 'all', ignoreNotFound });
        if (call.flags.bool('watch') || call.flags.bool('watch-only'))
          await printChanges(call, world, located, gathered);
        else if (['', 'wide'].includes(formatOf(call))) printTables(call, world, gathered);
        else await printObjects(call, world, located, gathered);
      },
    };
  },
};

async function printObjects(call: Call, world: World, { isSingle }: Located, { found, errors }: Gathered) {
  if (isSingle) throwAll(errors);
  if (found.length > 0 || !call.flags.bool('ignore-not-found')) {
    const print = await printer(call, world);
    const objects = found.map(({ object }) => object);
    await collect(errors, () => print(isSingle && objects.length === 1 ? objects[0]! : listOf(sorted(call, objects))));
  }
  throwAll(flatten(errors));
}

function printTables(call: Call, world: World, { found, replies, errors }: Gathered): void {
  const { flags } = call;
  if (flags.string('subresource') === 'scale') throw new NotModelled('the table of a scale subresource');
  // Each reply is a Table. Given several, kubectl sorts the Tables themselves, and so misses any field of an object.
  if (replies.length > 1)
    sorted(call, [{ apiVersion: 'meta.k8s.io/v1', kind: 'Table', metadata: { resourceVersion: '' } }]);
  const types = new Set(replies);
  const runs = runsOf(found, ({ type }) => type).flatMap((run) => {
    const objects = run.map(({ object }) => object);
    // A table that cannot be sorted is dropped with no message.
    const rows = objects.length > 1 ? unlessFailed(() => sorted(call, objects)) : objects;
    return rows ? [{ type: run[0].type, rows }] : [];
  });
  const tables = runs.map(({ type, rows }) => printTable(type, rows, tableOptions(call, world, type, types.size > 1)));
  if (tables.length > 0) world.stdout(tables.join(flags.bool('no-headers') ? '' : '\n'));
  if (errors.length > 0) throw errors[0]!;
  if (tables.length > 0 || flags.bool('ignore-not-found')) return;
  const isNamespaced = !flags.bool('all-namespaces') && [...types].every(({ namespaced }) => namespaced);
  world.stderr(`No resources found${isNamespaced ? ` in ${call.namespace} namespace.` : ''}\n`);
}

/** A watch prints each object by itself, and a table's header once. */
async function printChanges(call: Call, world: World, { places }: Located, { found, errors }: Gathered) {
  throwAll(flatten(errors));
  const [place] = places;
  if (!place || place instanceof Error || places.length > 1) throw new NotModelled('a watch of several types or names');
  const print = ['', 'wide'].includes(formatOf(call)) ? undefined : await printer(call, world);
  let noHeaders = call.flags.bool('no-headers');
  function show(objects: KubeObject[], { type } = place as Place): void {
    if (print) for (const object of objects) print(object);
    else world.stdout(printTable(type, objects, { ...tableOptions(call, world, type, false), noHeaders }));
    noHeaders ||= objects.length > 0;
  }
  const first = found.map(({ object }) => object);
  if (!call.flags.bool('watch-only')) show(first);
  for await (const object of watchChanges(call, world, place, first)) show([object]);
}

function tableOptions(call: Call, { clock }: World, type: ResourceType, isMixed: boolean) {
  const { flags } = call;
  return {
    wide: formatOf(call) === 'wide',
    noHeaders: flags.bool('no-headers'),
    withNamespace: flags.bool('all-namespaces') && type.namespaced,
    withKind: flags.bool('show-kind') || isMixed,
    showLabels: flags.bool('show-labels'),
    labelColumns: flags.list('label-columns'),
    now: clock.now(),
  };
}

function sorted<T extends JsonObject>({ flags }: Call, objects: T[]): T[] {
  return flags.string('sort-by') === '' ? objects : sortBy(objects, flags.string('sort-by'));
}

function noType(call: Call, world: World): Error {
  world.stderr(
    'You must specify the type of resource to get. Use "kubectl api-resources" for a complete list of supported resources.\n\n',
  );
  return usageFailure(
    call,
    'Required resource not specified.\nUse "kubectl explain <resource>" for a detailed description of that resource (e.g. kubectl explain pods).',
  );
}
