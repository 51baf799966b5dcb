import { firstWord, flagTable, type Flag } from '../../flags.ts';
import { quote } from '../../go/quote.ts';
import { GLOBAL_FLAGS, UNMODELLED_GLOBAL_FLAGS } from './connection.ts';
import { BareFailure, Failure } from '../failure.ts';
import { VERBS } from '../verb-table.ts';
import type { Verb } from '../verb.ts';
import { group } from '../verbs/unmodelled.ts';

export interface Command {
  /** The key in VERBS, or the first word as typed when kubectl has no such command. */
  name: string;
  verb: Verb;
  /** The arguments without the words of the name. */
  rest: string[];
  unknown?: Failure;
}

const ROOT = group();
const tables = new Map<Verb, Flag[]>();
let spellings: Map<string, [string, Verb]> | undefined;

export function findCommand(args: string[]): Command {
  let command: Command = { name: '', verb: ROOT, rest: args };
  for (;;) {
    const next = firstWord(command.rest, flagsOf(command.verb));
    if (!next) return command;
    const found = lookUp(command.name, next.word);
    if (found) command = { name: found[0], verb: found[1], rest: next.rest };
    else
      return command.verb === ROOT
        ? { ...command, name: next.word, unknown: unknownCommand(next.word, args) }
        : command;
  }
}

/** A verb's own flags and the global ones. */
export function flagsOf(verb: Verb): Flag[] {
  const table = tables.get(verb) ?? [
    ...flagTable(verb.flags, verb.unmodelledFlags),
    ...flagTable(GLOBAL_FLAGS, UNMODELLED_GLOBAL_FLAGS),
  ];
  tables.set(verb, table);
  return table;
}

function lookUp(parent: string, word: string): [string, Verb] | undefined {
  spellings ??= new Map(
    Object.entries(VERBS).flatMap((entry) => {
      const words = entry[0].split(' ');
      const own = words.pop();
      return [own, ...(entry[1].aliases ?? [])].map((spelling) => [`${words.join(' ')}/${spelling}`, entry]);
    }),
  );
  return spellings.get(`${parent}/${word}`);
}

const MEANT: Record<string, string[]> = { get: ['list', 'ps'], wait: ['list', 'ps'], delete: ['rm'] };
/** Suggestions come in the order of `kubectl --help`. */
const SUGGESTED = `create expose run set explain get edit delete rollout scale autoscale certificate cluster-info top cordon
  uncordon drain taint describe logs attach exec port-forward proxy cp auth debug events diff apply patch replace wait
  kustomize label annotate completion config plugin version api-versions api-resources options`;

function unknownCommand(word: string, [first = '']: string[]): Failure {
  if (first.startsWith('-')) return new BareFailure(`Error: flags cannot be placed before plugin name: ${first}`);
  const typed = word.toLowerCase();
  const near = SUGGESTED.split(/\s+/).filter(
    (name) => name.startsWith(typed) || distance(typed, name) <= 2 || MEANT[name]?.includes(typed),
  );
  const hint = near.length === 0 ? '' : `\n\nDid you mean this?\n${near.map((name) => `\t${name}\n`).join('')}`;
  return new Failure(`unknown command ${quote(word)} for "kubectl"${hint}`);
}

/** The Levenshtein distance. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (const [i, letter] of [...a].entries()) {
    const above = row;
    row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(above[j + 1]! + 1, row[j]! + 1, above[j]! + Number(letter !== b[j])));
    }
  }
  return row[b.length]!;
}
