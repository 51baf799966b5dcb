import type { LoadedChart } from '../../fakes/helm/engine/loaded-chart.ts';
import { cached } from '../system/cached.ts';

/** A comment, an action whose quoted texts may hold braces, or one whose quotes are escaped, as they are in JSON. */
const ACTIONS = /\{\{(?:-? *\/\*.*?\*\/|(?:"(?:\\.|[^"\\\n])*"|[^"\\])*?\}\}|.*?\}\})/gs;
/** Given anything but a time, the functions that print a date print today's. */
const CLOCK = /(?<![\w.$])(now|ago|durationRound|(date|htmlDate)(InZone|_in_zone)?)\b/;
/** The fields that `comparable` leaves out, and a checksum of a whole object. */
const SERVER_FIELDS =
  /\b(uid|resourceVersion|generation|managedFields|\w+Timestamp|last-applied-\w+|conditions)\b|\blookup\b.*sum\b/;

/** What a render depends on, beyond the chart, its values and the content of the objects that it looks up. */
export interface Traits {
  /** It reads the clock, or a schema from the network. */
  isFleeting: boolean;
  readsServerFields: boolean;
}

const CODE = new WeakMap<LoadedChart, Traits>();

/** Through `tpl`, any file may be a template, and so may the values in `input`. */
export function traitsOf(chart: LoadedChart, input: string): Traits {
  const own = cached(CODE, chart, () => {
    const files = [...chart.files].filter(([name, bytes]) => !name.endsWith('.md') && bytes.includes('{{'));
    const traits = traitsIn(files.map(([, bytes]) => bytes.toString()));
    const isRemote = ([name, bytes]: [string, Buffer]) =>
      name.endsWith('values.schema.json') && /"\$ref"\s*:\s*"(https?|file):/.test(bytes.toString());
    return { ...traits, isFleeting: traits.isFleeting || [...chart.files].some(isRemote) };
  });
  const given = traitsIn([input]);
  return {
    isFleeting: own.isFleeting || given.isFleeting,
    readsServerFields: own.readsServerFields || given.readsServerFields,
  };
}

function traitsIn(texts: string[]): Traits {
  const actions = texts.flatMap((text) => text.match(ACTIONS) ?? []).filter((action) => !/^\{\{-? *\/\*/.test(action));
  return {
    isFleeting: actions.some((action) => CLOCK.test(action.replace(/"(?:\\.|[^"\\\n])*"/g, withoutProse))),
    readsServerFields: actions.some((action) => SERVER_FIELDS.test(action)),
  };
}

/** A quoted text is prose, unless it is a template of its own. */
function withoutProse(quoted: string): string {
  return quoted.includes('{{') ? quoted : '""';
}
