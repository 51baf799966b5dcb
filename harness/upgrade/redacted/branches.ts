import { UNKNOWN } from '../../../fakes/values/unknown.ts';
import { STAND_IN } from '../../state/secrets/stand-ins.ts';
import { REDACTED_TEXT } from '../../state/snapshot.ts';

/** The functions by which a template decides something on a value. */
const TESTS =
  /^(eq|ne|lt|le|gt|ge|has|mustHas|hasKey|hasPrefix|hasSuffix|contains|regexMatch|mustRegexMatch|semverCompare)$/;
/** These take a value apart, so nothing can be said of what a chart does with the real one. */
const PARSERS = /^(mustFromJson|fromJson|fromJsonArray|fromYaml|fromYamlArray|fromToml)$/;
/** A stand-in answers a test against one of these as the real value does. */
const KEPT_LITERALS = ['""', '"true"', '"false"', '0', 'nil'];

const STRING = String.raw`"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|'(?:[^'\\]|\\.)*'`;
/** A comment, or the opening, the body and the closing of an action. */
const ACTION = new RegExp(
  String.raw`\{\{-?\s*/\*.*?\*/\s*-?\}\}|(\{\{-?)((?:${STRING}|[^"\x60'])*?)(\s-\}\}|\}\})`,
  'gs',
);
const TOKEN = new RegExp(String.raw`${STRING}|\)[.\w]*|[(|]|:?=|[^\s()|=:"]+`, 'gs');
const KEYWORDS = /^(if|else|range|with|template|block|define|"[^"]*"|\$\w*,?|,|:?=)$/;
const WHOLE = `^(${REDACTED_TEXT}|(${UNKNOWN.source})[a-z0-9-]*)$`;
const MARK = 'seatrial meets a stand-in at ';

/** Which way a copy of a chart goes at the places where it tests a stand-in. Places are numbered through the chart. */
export interface Branches {
  /** Here it goes on. At any other place it stops, and `placeIn` its error says where. */
  known: number[];
  /** Here it takes the branch that the stand-in does not. */
  flipped: number[];
}

/** A chart's files, with its tests rewritten. */
export function withBranches(files: Map<string, Buffer>, { known, flipped }: Branches): Map<string, Buffer> {
  let count = 0;
  function rewrite(name: string, args: string[]): string | undefined {
    const isParser = PARSERS.test(name);
    if (!isParser && (!TESTS.test(name) || args.some((arg) => KEPT_LITERALS.includes(arg)))) return undefined;
    const [place, call] = [++count, [name, ...args].join(' ')];
    const meets = isParser ? `(regexMatch "${WHOLE}" (toString ${args.at(-1)}))` : holdsStandIn(name, args);
    if (flipped.includes(place)) return `ne (${call}) ${meets}`;
    return known.includes(place) ? call : `or (and ${meets} (fail "${MARK}${isParser ? 0 : place}")) (${call})`;
  }
  const inAction = (whole: string, open?: string, body = '', close = '') =>
    open ? `${open} ${rewriteCalls(body, rewrite)} ${close}` : whole;
  return new Map(
    [...files].map(([name, bytes]) => {
      const isTemplate = /^(charts\/[^/]+\/)*templates\//.test(name);
      return [name, isTemplate ? Buffer.from(bytes.toString().replace(ACTION, inAction)) : bytes];
    }),
  );
}

/** Where a rewritten chart has stopped. At place 0 it parses a stand-in. */
export function placeIn(error: Error): number | undefined {
  const [, place] = new RegExp(`${MARK}(\\d+)`).exec(error.message) ?? [];
  return place === undefined ? undefined : Number(place);
}

function holdsStandIn(name: string, args: string[]): string {
  const operands = (name === 'hasKey' ? args.slice(-1) : args).map((arg) => {
    const [, measured] = /^\(len (.*)\)$/s.exec(arg) ?? [];
    // A stand-in has another length than the real text, but a list of stand-ins has the real length.
    return measured ? `(and (kindIs "string" ${measured}) ${measured})` : arg;
  });
  return `(regexMatch ${JSON.stringify(`(?i)${STAND_IN.source}`)} (toJson (list ${operands.join(' ')})))`;
}

/** Rewrites each call in the body of an action. A value that is piped into a call is its last argument. */
function rewriteCalls(body: string, rewrite: (name: string, args: string[]) => string | undefined): string {
  const tokens = body.match(TOKEN) ?? [];
  // What comes before the pipeline: a keyword, a template's name, or the variables that it is given to.
  const isNamed = /^(template|block|define)$/.test(tokens[0] ?? '');
  const assignment = tokens.findIndex(
    (token, i) => /^:?=$/.test(token) && tokens.slice(0, i).every((each) => KEYWORDS.test(each)),
  );
  const keywords = isNamed ? 2 : tokens.findIndex((token) => !/^(if|else|range|with)$/.test(token));
  const head = tokens.splice(0, Math.max(assignment + 1, keywords));

  function pipeline(): string {
    let piped = '';
    for (;;) {
      const words: string[] = [];
      while (tokens[0] !== undefined && !/^[)|]/.test(tokens[0])) {
        const token = tokens.shift()!;
        words.push(token === '(' ? `(${pipeline()}${tokens.shift() ?? ''}` : token);
      }
      const [name = '', ...args] = words;
      piped =
        rewrite(name, piped ? [...args, `(${piped})`] : args) ?? [piped, words.join(' ')].filter(Boolean).join(' | ');
      if (tokens[0] !== '|') return piped;
      tokens.shift();
    }
  }
  return [...head, pipeline()].join(' ');
}
