import path from 'node:path';
import type * as z from 'zod';
import { CONTROLLER_GROUPS } from '../../fakes/controllers/controller.ts';
import { mapValues } from '../../fakes/values/groups.ts';
import { isObject, type JsonObject } from '../../fakes/values/json.ts';
import type { Path } from '../../fakes/values/paths.ts';
import type { ControlSpec } from '../attempt/backend.ts';
import { type AttemptSpec, specKeys } from '../attempt/spec.ts';
import type { FleetSpec } from '../fleet/revision.ts';
import { KnownTypes } from '../state/known-types.ts';
import type { State, StateSource } from '../state/read.ts';
import type { projectSchema } from './schema/surroundings.ts';

const SPEC_KEYS = specKeys.keyof().options;

type Written = Omit<z.output<typeof projectSchema>, 'version'>;

/** The keys with their paths made absolute, so that those from several places can be combined. */
export type Surroundings = Omit<Written, 'state' | 'fleet'> & { state?: StateSource[]; fleet?: FleetSpec | false };

/** Where some keys were written. */
export interface Place {
  /** What their paths are relative to. */
  folder: string;
  /** `file:line` */
  locate: (path: Path) => string;
}

export function isInVolume(file: string): boolean {
  return /^\$\{?SEATRIAL_FILES\b/.test(file);
}

export function withAbsolutePaths<T extends Written>(
  keys: T,
  { folder, locate }: Pick<Place, 'folder'> & Partial<Place>,
): Omit<T, 'state' | 'fleet'> & Surroundings {
  const file = (name: string) => (isInVolume(name) ? name : path.resolve(folder, name));
  const program = (name: string) => (name.includes('/') ? file(name) : name);
  const programs = (names?: string | string[]) => (typeof names === 'string' ? program(names) : names?.map(program));
  const files = (names?: string | string[]) => names && [names].flat().map(file);
  const fleetAt = (fleet: Written['fleet']): Surroundings['fleet'] => {
    if (typeof fleet !== 'object') return fleet && file(fleet);
    if ('command' in fleet) return { ...fleet, folder: path.resolve(folder) };
    const { chart, values } = fleet;
    return { ...fleet, chart: file(chart), values: isObject(values) ? values : files(values) };
  };
  const { state, mounts, migrations, charts } = keys;
  const entries: (string | JsonObject)[] | undefined = typeof state === 'string' ? [state] : state;
  return {
    ...keys,
    state: entries?.map((entry, i) => ({
      entry: typeof entry === 'string' ? file(entry) : entry,
      where: locate?.(['state', i]),
    })),
    fleet: fleetAt(keys.fleet),
    shell: programs(keys.shell),
    jq: programs(keys.jq),
    mounts: mounts && mapValues(mounts, file),
    charts: charts && withoutUndefined({ ...charts, new: files(charts.new), old: files(charts.old) }),
    migrations: migrations && file(migrations),
  };
}

/** A later layer's key replaces an earlier one's. The lists and maps named here are joined, unless the later is empty. */
export function layered<T extends Surroundings>(...layers: (T | Surroundings)[]): T {
  return layers.reduce((below, above) => {
    const { env = {}, mounts = {}, stubs = [], reactions = [], accept = [], acceptLoss = [], charts = {} } = above;
    // `old` and `base` both say where the old charts are, so either replaces both. A fleet takes the two together.
    const isReplaced = (charts.old ?? charts.base) && !layers.some(({ fleet }) => fleet);
    const kept = isReplaced ? { ...below.charts, old: undefined, base: undefined } : below.charts;
    return {
      ...below,
      ...withoutUndefined(above),
      ...(Object.keys(env).length > 0 && { env: { ...below.env, ...env } }),
      ...(Object.keys(mounts).length > 0 && { mounts: { ...below.mounts, ...mounts } }),
      ...(Object.keys(charts).length > 0 && { charts: { ...kept, ...charts } }),
      ...(accept.length > 0 && { accept: [...(below.accept ?? []), ...accept] }),
      ...(acceptLoss.length > 0 && { acceptLoss: [...(below.acceptLoss ?? []), ...acceptLoss] }),
      // The first stub that matches answers, and the last reaction that acts has the last word.
      ...(stubs.length > 0 && { stubs: [...stubs, ...(below.stubs ?? [])] }),
      ...(reactions.length > 0 && { reactions: [...(below.reactions ?? []), ...reactions] }),
    };
  }, {}) as T;
}

/** The part of an attempt's spec that the surroundings give. A single run takes the first choice of a matrix. */
export function attemptKeysOf(surroundings: Surroundings): Omit<AttemptSpec, 'script'> {
  const given = Object.fromEntries(SPEC_KEYS.map((key) => [key, surroundings[key]]));
  const [shell, jq] = [surroundings.shell, surroundings.jq].map((choices) => [choices].flat()[0]);
  return withoutUndefined({ ...given, shell, jq, kubernetesVersion: surroundings.kubernetesVersion });
}

export function withoutUndefined<T extends object>(keys: T): T {
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined)) as T;
}

/** The controllers that some surroundings ask for. Each command has its own default. */
export function controlOf(
  { controllers, helmVersion, fleet }: Pick<Surroundings, 'controllers' | 'helmVersion' | 'fleet'>,
  state: State,
  byDefault: 'all' | 'none',
): ControlSpec {
  const asked = controllers ?? byDefault;
  return {
    groups: CONTROLLER_GROUPS.filter((group) => asked === 'all' || (asked !== 'none' && asked.includes(group))),
    helmVersion,
    server: state.server,
    isComplete: state.complete,
    isFleet: Boolean(fleet),
    knownTypes(types) {
      const known = new KnownTypes(state, types);
      return (type) => known.knows({ type });
    },
  };
}
