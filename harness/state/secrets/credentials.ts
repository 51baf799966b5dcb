import type { Path } from '../../../fakes/values/paths.ts';
import { cached } from '../../system/cached.ts';

// These three read a key in snake case.
const MAYBE = /(pass(w(or)?d|phrase)?|pwd?|pin|secret|token|key|credential|auth|dsn|salt|licen[sc]e|webhook)s?$/;
const SURELY =
  /(passw(or)?ds?|passphrase|tokens?|secret|(^|_)(pass|pwd?|pin)|(api|access|secret|private|licen[sc]e|encryption|master|signing|shared)_?keys?)$/;
/** Charts take the name of a Secret under these, or a switch. */
const REFERENCE = /existing|(^|_)(tls|pull|certs?|ca|config|env|from|credentials?|auth|password)_secret$/;

/** Ports, counts, sizes and times. Charts compute with them, and they are too short to be passwords. */
export const AMOUNT = /^-?\d{1,5}(\.\d{1,3})?([kKMGTP]i?|m?s|[mhd%])?$/;
/** Never a secret, under any key. */
export const NO_VALUE = /^(true|false|null|nil|none|REDACTED|unknown--[a-z\d-]*|\$[{(].*|\{\{.*|)$/i;
/** The words of seatrial, kubectl, helm and jq, and the commonest settings. Masking one would garble, and give it away. */
const COMMON = new Set(
  `active admin all always annotate any app apply array auto boolean bound cannot case changed chart cluster config
  configmap create created data debug default delete deleted deployed deployment disabled done enabled error exit fail
  failed false fault file found get helm host http https info input install key kind kubectl label line list local main
  metadata migration missing name namespace never new not note notice number object off old output pass passed password
  patch pending pod port probe read ready release replace root running script secret server service spec state status
  string system test the token type unchanged update upgrade user value version wait warn warning with write yes`.split(
    /\s+/,
  ),
);

/**
 * How likely other text is to equal some text by chance:
 * - `common`: always, as `error` or `5432`
 * - `word`: often, as `postgres` or `ClusterIP`
 * - `setting`: at times, as `db.example.org` or `eu-west-1`
 * - `random`: never, since a generator made a part of it
 */
type Shape = 'common' | 'word' | 'setting' | 'random';

export function shapeOf(text: string): Shape {
  if (randomRuns(text).length > 0) return 'random';
  const isCommon = COMMON.has(text.toLowerCase().replace(/(?<=...)s$/, '')) || COMMON.has(text.toLowerCase());
  if (isCommon || AMOUNT.test(text) || /^[\w.-]*\b(kubernetes|k8s)\.io\/|^(0\.0\.0\.0|127\.0\.0\.1)$/.test(text))
    return 'common';
  return /^([a-zA-Z]+|\$?[A-Z]+(_[A-Z]+)+)$/.test(text) ? 'word' : 'setting';
}

/** The runs of letters and digits that read as no words. */
export function randomRuns(text: string): string[] {
  return (text.match(/[a-zA-Z\d]{8,}/g) ?? []).filter((run) => {
    if (run.length >= 32) return true;
    if (/^(\d+|v\d+(alpha|beta)\d+)$/.test(run)) return false;
    if (/\d/.test(run) && (run.length >= 16 || /\d{6}/.test(run) || (/[a-z]/.test(run) && /[A-Z]/.test(run))))
      return true;
    const words = run.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
    return run.length < words.length * 3 || words.some((word) => /[^aeiouy\d]{7}/i.test(word));
  });
}

export function mayHoldCredential(key: string | number): boolean {
  return MAYBE.test(snakeCase(key));
}

/** Whether the text at a path is a password or a key. Under a key such as `auth` or `key`, only random text is. */
export function isCredential(path: Path, text: string): boolean {
  if (NO_VALUE.test(text)) return false;
  const [parent = '', key = ''] = ['', '', ...path]
    .filter((step) => typeof step === 'string' && step !== 'value')
    .slice(-2)
    .map(snakeCase);
  const isFile = /^(\/[a-z][\w.-]*){2,}$/.test(text);
  if ((SURELY.test(key) || /(passwords|tokens|api_keys)$/.test(parent)) && !REFERENCE.test(key) && !isFile) return true;
  return MAYBE.test(key) && shapeOf(text) === 'random';
}

const SNAKE_CASES = new Map<string | number, string>();

/** Without an ending that changes nothing, as in `passwordHash` and `webhookUrl`. */
function snakeCase(key: string | number): string {
  return cached(SNAKE_CASES, key, () =>
    String(key)
      .replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, '_')
      .toLowerCase()
      .replace(/(_(hash|value|base64|b64)|_?\d+|(?<=webhook)_url)$/, ''),
  );
}
