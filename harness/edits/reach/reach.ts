import { groupBy } from '../../../fakes/values/groups.ts';
import { clip } from '../../../fakes/values/text.ts';
import type { Call } from '../../attempt/calls/call.ts';
import type { Stamp } from '../../objects/stamp.ts';
import type { Reach } from '../../report/reach.ts';
import { commandsOf } from '../shell/marks.ts';
import { positionOf, type ShellScript } from '../shell/shell-script.ts';
import type { Span } from '../shell/syntax.ts';
import { type CallSite, callSitesOf, liveCode } from './call-sites.ts';

/** What is known of one run of some scripts. */
interface Seen {
  calls: Call[];
  /** The commands that ran, if the run was traced. Without it, the calls alone say where they came from. */
  traced?: Map<Span, unknown>;
  stamp?: Stamp;
}

/** One call site or line, and whether it ran. */
export interface Place {
  kind: 'line' | 'read' | 'write' | 'stamp';
  file: string;
  line: number;
  column: number;
  text: string;
  status: 'ran' | 'undecided' | 'unreached';
}

export function placesOf(scripts: ShellScript[], seen: Seen): Place[] {
  const { calls, traced, stamp } = seen;
  const sites = callSitesOf(scripts);
  const statuses = statusesOf(sites, seen);
  const stamping = calls.filter((call) => writesStamp(call, stamp));
  const others = calls.filter((call) => call.effect === 'write' && !stamping.includes(call));
  // Several branches of a script may each stamp.
  const isStamp = (site: CallSite) =>
    stamping.some(site.matches) &&
    (site.context.includes(stamp?.name ?? '') || (statuses.get(site) === 'ran' && !others.some(site.matches)));
  const isLive = liveCode(scripts);
  const lines = (traced ? scripts : []).flatMap((script) =>
    commandsOf(script.tree)
      .filter((command) => traced?.has(command) || isLive(script.tree, command))
      .map((command): Place => {
        const { line } = positionOf(script, command.pos);
        const status = traced?.has(command) ? 'ran' : 'unreached';
        return { kind: 'line', file: script.name, line, column: 0, text: '', status };
      }),
  );
  const called = sites.map((site): Place => {
    const { script, command, isWrite } = site;
    return {
      kind: !isWrite ? 'read' : isStamp(site) ? 'stamp' : 'write',
      file: script.name,
      ...positionOf(script, command.pos),
      text: clip(script.tree.textOf(command).replace(/(\\\n|\s)+/g, ' '), 100),
      status: statuses.get(site) ?? 'unreached',
    };
  });
  // A write that no site explains has run too, such as one whose verb is in a variable.
  const unexplained = (traced ? others : []).filter(
    (call) => call.exit === 0 && !sites.some((site) => site.isWrite && site.matches(call)),
  );
  const hidden = [...new Set(unexplained.map(({ command, verb }) => `${command} ${verb}`))].map((text): Place => ({
    kind: 'write',
    file: text,
    line: 0,
    column: 0,
    text,
    status: 'ran',
  }));
  return [...lines, ...called, ...hidden];
}

/** The sites that made a call, or may have. */
export function statusesOf(sites: CallSite[], { calls, traced }: Seen): Map<CallSite, Place['status']> {
  const isFed = (site: CallSite) => site.feeders.every((feeder) => calls.some(feeder.matches));
  const possible = sites.filter((site) => (traced ? traced.has(site.starter ?? site.command) : isFed(site)));
  const statuses = new Map<CallSite, Place['status']>();
  for (const call of calls) {
    const sources = possible.filter((site) => site.matches(call));
    for (const site of sources)
      if (statuses.get(site) !== 'ran') statuses.set(site, traced || sources.length === 1 ? 'ran' : 'undecided');
  }
  return statuses;
}

export function writesStamp({ effect, targets }: Call, stamp: Stamp | undefined): boolean {
  const isStamp = ({ type, namespace, name }: Call['targets'][number]) =>
    type === 'configmaps' && namespace === stamp?.namespace && name === stamp?.name;
  return effect === 'write' && targets.length > 0 && targets.every(isStamp);
}

/** Adds up the places of any number of runs. A place has run if it has in any of them. */
export function reachOf(places: Place[]): Reach {
  const merged = groupBy(places, ({ file, line, column }) => `${line} ${column} ${file}`).map((group) => ({
    ...(group.find(({ status }) => status === 'ran') ?? group.find(({ status }) => status === 'undecided') ?? group[0]),
    ...(group.some(({ kind }) => kind === 'stamp') && { kind: 'stamp' }),
  }));
  const share = (...kinds: string[]) => {
    const own = merged.filter(({ kind }) => kinds.includes(kind));
    return { ran: own.filter(({ status }) => status === 'ran').length, total: own.length };
  };
  const writes = (wanted: Place['status']) =>
    merged
      .filter(({ kind, status }) => kind === 'write' && status === wanted)
      .map(({ file, line, text }) => ({ file, line, text }));
  return {
    lines: share('line').total > 0 ? share('line') : undefined,
    reads: share('read'),
    writes: share('write'),
    unreached: writes('unreached'),
    undecided: writes('undecided'),
  };
}
