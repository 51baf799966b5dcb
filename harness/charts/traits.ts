import type { LoadedChart } from '../../fakes/helm/engine/loaded-chart.ts';
import { cached } from '../system/cached.ts';

/** A comment, an action whose quoted texts may hold braces, or one whose quotes are escaped, as they are in JSON. */
const ACTIONS = /\{\{(?:-? *\/\*.*?\*\/|(?:"(?:\\.|[^"\\\n])*"|[^"\\])*?\}\}|.*?\}\})/gs;
/** Given anything but a time, the functions that print a date print today's. */
const CLOCK = /(?<![\w.$])(now|ago|durationRound|(date|htmlDate)(InZone|_in_zone)?)\b/;
/** The fields that `comparable` leaves out, and a checksum of a whole object. */
const SERVER_FIELDS =
  /\b(uid|resourceVersion|generation|managedFields|\w+Timestamp|last-applied-\w+|conditions)\b|\blookup\b.*sum\b/;

/** The functions that can answer otherwise each time. */
const CHANCE =
  /\b(rand[A-Z]\w+|uuidv4|shuffle|now|htpasswd|bcrypt|encryptAES|gen(PrivateKey|CA|\w*SignedCert)(WithKey)?)\b/;
/** Each use of `.Capabilities` but for a version. The group is what it asks about, if that is spelt out. */
const ASKS_TYPES = /\bAPIVersions\.Has +\\?"([\w./-]+)\\?"|\bAPIVersions\b|\bCapabilities\b(?!\.[A-Z])/g;

/** What a render depends on, beyond the chart, its values and the content of the objects that it looks up. */
export interface Traits {
  /** It reads the clock, or a schema from the network. */
  isFleeting: boolean;
  draws: boolean;
  readsServerFields: boolean;
  /** The starts of the entries of discovery that it can tell from their absence. An empty one stands for all. */
  askedTypes: string[];
}

const OWN = new WeakMap<LoadedChart, Traits>();

/** Through `tpl`, any file may be a template, and so may the values in `input`. */
export function traitsOf(chart: LoadedChart, input: string): Traits {
  const own = cached(OWN, chart, () => {
    const files = [...chart.files].filter(([name, bytes]) => !name.endsWith('.md') && bytes.includes('{{'));
    const traits = traitsIn(files.map(([, bytes]) => bytes.toString()));
    const isRemote = ([name, bytes]: [string, Buffer]) =>
      name.endsWith('values.schema.json') && /"\$ref"\s*:\s*"(https?|file):/.test(bytes.toString());
    return { ...traits, isFleeting: traits.isFleeting || [...chart.files].some(isRemote) };
  });
  const given = traitsIn([input]);
  return {
    isFleeting: own.isFleeting || given.isFleeting,
    draws: own.draws || given.draws,
    readsServerFields: own.readsServerFields || given.readsServerFields,
    askedTypes: [...own.askedTypes, ...given.askedTypes],
  };
}

function traitsIn(texts: string[]): Traits {
  const actions = [...new Set(texts.flatMap((text) => text.match(ACTIONS) ?? []))].filter(
    (each) => !/^\{\{-? *\/\*/.test(each),
  );
  const code = actions.map((action) => action.replace(/"(?:\\.|[^"\\\n])*"/g, withoutProse)).join('\n');
  return {
    isFleeting: CLOCK.test(code),
    draws: actions.some((action) => CHANCE.test(action)),
    readsServerFields: actions.some((action) => SERVER_FIELDS.test(action)),
    askedTypes: [...actions.join('\n').matchAll(ASKS_TYPES)].map(([, entry = '']) => entry),
  };
}

/** A quoted text is prose, unless it is a template of its own. */
function withoutProse(quoted: string): string {
  return quoted.includes('{{') ? quoted : '""';
}
