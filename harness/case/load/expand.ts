import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../../fakes/values/errors.ts';
import { isObject, type JsonObject } from '../../../fakes/values/json.ts';
import { stampOf } from '../../objects/stamp.ts';
import { readState, type StateCache } from '../../state/read.ts';
import { findHelm } from '../../system/helm-program.ts';
import { findProgram } from '../../system/programs.ts';
import { validate } from '../../system/validate.ts';
import {
  attemptsOf,
  type Case,
  hasUpgrade,
  type Origin,
  PINS_KEYS,
  type PlanCache,
  type Proof,
  SCRIPT_KEYS,
  withDefaults,
} from '../case.ts';
import { asOptional } from '../project.ts';
import { caseKeys, caseSchema, type ValidCase } from '../schema/case.ts';
import { controlOf, layered, type Surroundings, withAbsolutePaths } from '../surroundings.ts';
import { fillTable } from './table.ts';

/** What lies under a case's own keys, and what overrides them. */
export interface Layers {
  project?: Surroundings;
  /** The keys at the top of the case's file, as they are written. */
  defaults?: JsonObject;
  commandLine?: Surroundings;
  cache?: StateCache;
  plans?: PlanCache;
}

const SCRIPT_THEN_UPGRADE = 'write `attempts: [{script: …}, {upgrade: true}]`';

type Row = Omit<ValidCase, 'state' | 'fleet'> & Surroundings;

/** The cases that one written case stands for: one for each row of its table, each shell and each jq. */
export function expandCase(own: JsonObject, origin: Origin, layers: Layers): Case[] {
  const written = withDefaults(sharedByCases(layers.defaults ?? {}), own);
  const { each, ...template } = written;
  const { plans = new Map() as PlanCache } = layers;
  const stray = 'pins' in written && Object.keys(written).find((key) => !PINS_KEYS.includes(key));
  if (stray)
    throw new InputError(`${origin.locate([stray])}: a case with pins runs no script, so it takes no ${stray}`);
  const table = validate(caseKeys.pick({ each: true }), { each }, origin.locate).each;
  const rows = (table ? fillTable(template, table, origin.locate(['each'])) : [template])
    .map((row): Row => withAbsolutePaths(validate(caseSchema, row, origin.locate), origin))
    .map((row) => (row.pins ? row : withLayers(checkedUpgrade(row, own, origin), layers)))
    .map(skippedIfLacking)
    .flatMap((row) => across(row, 'shell'))
    .flatMap((row) => across(row, 'jq'))
    .map((row) => {
      requireStamp(row, origin);
      const stamp = stampOf(row);
      const isUpgraded = hasUpgrade(row);
      const read = readState({ ...row, isCompleteByDefault: isUpgraded }, layers.cache);
      const control = controlOf(row, read, isUpgraded ? 'all' : 'none');
      return { ...origin, name: row.name, spec: row as Case['spec'], stamp, state: read.objects, read, control, plans };
    });
  return withProofs(rows);
}

/** Not every case of a file reaches each of the stubs at its top, or has each of the findings that it accepts. */
function sharedByCases(defaults: JsonObject): JsonObject {
  const lists = ['stubs', 'accept', 'acceptLoss'].flatMap((key) => {
    const list = defaults[key];
    return Array.isArray(list)
      ? [[key, list.map((entry) => (isObject(entry) && !('probe' in entry) ? asOptional(entry) : entry))]]
      : [];
  });
  return { ...defaults, ...(Object.fromEntries(lists) as JsonObject) };
}

/** Puts seatrial.yaml under a case's keys, and the command line over them. */
function withLayers(row: Row, layers: Layers): Row {
  // A rehearsal must have each finding that these layers accept, but one case need not.
  const forOneCase = (keys: Surroundings = {}) => ({
    ...keys,
    accept: keys.accept?.map((entry) => ('probe' in entry ? entry : asOptional(entry))),
    acceptLoss: keys.acceptLoss?.map(asOptional),
  });
  const [project, commandLine] = [forOneCase(layers.project), forOneCase(layers.commandLine)];
  // An attempt's own key takes the place of the case's, so it lies between the same two layers.
  const attempts = row.attempts?.map((own) => {
    const whole = layered<Row>(project, withDefaults<Partial<Row>>(row, own), commandLine);
    const keys = Object.entries(whole).filter(([key]) => key in own && key !== 'expect');
    return { ...own, ...Object.fromEntries(keys) };
  });
  return layered<Row>(project, { ...row, attempts }, commandLine);
}

/** Refuses the keys that would be passed over in silence, because there is an upgrade or because there is none. */
function checkedUpgrade(row: Row, own: JsonObject, { locate }: Origin): Row {
  const upgrades = attemptsOf(row).filter(({ upgrade }) => upgrade);
  const idle = row.upgrade
    ? 'upgrade'
    : [...(row.fleet ? [] : ['charts']), 'acceptLoss'].find((key) => Object.keys(own[key] ?? {}).length > 0);
  if (idle && upgrades.length === 0)
    throw new InputError(
      `${locate([idle])}: ${idle} has no effect, since no attempt is the upgrade: ${SCRIPT_THEN_UPGRADE}`,
    );
  if (upgrades.length > 1) throw new InputError(`${locate(['attempts'])}: only one attempt can be the upgrade`);
  if (upgrades.length === row.attempts?.length)
    throw new InputError(
      `${locate(['attempts'])}: an upgrade alone is written \`upgrade: true\`, with no \`attempts\``,
    );
  for (const [i, keys] of [row, ...(row.attempts ?? [])].entries()) {
    const stray = keys.upgrade && SCRIPT_KEYS.find((key) => key in keys);
    if (!stray) continue;
    const where = locate(i === 0 ? [stray] : ['attempts', i - 1, stray]);
    throw new InputError(
      `${where}: the upgrade runs no script, so it takes no ${stray}; to run one first, ${SCRIPT_THEN_UPGRADE}`,
    );
  }
  return row;
}

/** In CI a missing program fails the case instead, so that a broken image cannot turn it green. */
function skippedIfLacking(row: Row): Row {
  const isMissing = (name: string) => !(name === 'helm' ? findHelm(row.helmVersion ?? 4) : findProgram(name));
  const missing = process.env.CI ? undefined : row.needs?.find(isMissing);
  return missing === undefined ? row : { skip: `it needs ${missing}, which is not on PATH`, ...row };
}

/** Gives each red proof to the first of the rows that share it. */
function withProofs(cases: Case[]): Case[] {
  const proofs: Proof[] = [];
  for (const row of cases.filter(({ spec }) => spec.skip === undefined)) {
    for (const [index, spec] of (row.spec.red ?? []).entries()) {
      // The rows of one written case share its origin.
      const shared = proofs.find(
        (proof) => proof.rows[0]?.locate === row.locate && isDeepStrictEqual(proof.spec, spec),
      );
      if (shared) shared.rows.push(row);
      else proofs.push({ spec, index, rows: [row] });
    }
  }
  return cases.map((row) => ({ ...row, proofs: proofs.filter((proof) => proof.rows[0] === row) }));
}

/** One row for each choice in a list of shells or jq versions. */
function across(row: Row, key: 'shell' | 'jq'): Row[] {
  const choices = row[key];
  if (!Array.isArray(choices)) return [row];
  return choices.map((choice) => ({ ...row, [key]: choice, name: `${row.name} [${key} ${choice}]` }));
}

function requireStamp({ stamp, attention, attempts = [], ...row }: Row, { locate }: Origin): void {
  for (const { expect } of [row, ...attempts]) {
    if ((expect?.stamp !== undefined || expect?.attention) && stamp === undefined)
      throw new InputError(`${locate(['expect'])}: say where the stamp is, with \`stamp: configmap/NAMESPACE/NAME\``);
    if (expect?.attention && attention === undefined)
      throw new InputError(`${locate(['expect'])}: name the stamp's annotation, with \`attention: ANNOTATION\``);
  }
}
