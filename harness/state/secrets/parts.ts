import querystring from 'node:querystring';
import { parseDocuments } from '../../../fakes/encoding/documents.ts';
import { entries, isObject, type Json } from '../../../fakes/values/json.ts';
import type { Path } from '../../../fakes/values/paths.ts';
import { orElse } from '../../system/or-else.ts';
import { isCredential, mayHoldCredential, randomRuns } from './credentials.ts';

export interface Part {
  text: string;
  isCredential: boolean;
}

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[\w\s+/=]*-----END CERTIFICATE-----/g;
const VALUE = String.raw`(?:"((?:[^"\\\n]|\\.){0,500})"|'([^'\n]{0,500})'|([^\s"'{[|>][^\s&;]{0,500}))`;
/** `KEY=VALUE` or `KEY: VALUE`, anywhere in a line. The value is not used up, since it may hold another. */
const ASSIGNMENT = new RegExp(String.raw`[:=](?<=([\w.-]{1,60})["']?[ \t]{0,20}.)[ \t]*(?=${VALUE})`, 'g');
/** A line of a .env, .ini or .properties file. */
const SETTING = /^(?:export +)?([\w.-]+)[ \t]*(?:=(?!=*$)|: )[ \t]*(["']?)(.*)\2$/;
const LOGIN = /(?:^|:\/\/)[\w.%-]*:([^@\s/]+)@/g;
/** A key shares runs of text with its certificate, which is public. */
const PEM = /-----BEGIN [^-]*-----[^-]*|LS0tLS1CRUdJTi[\w+/=]*/g;
/** A shorter run of random text is not looked for apart from its value. */
const SHORTEST_RUN = 10;

/** What a script or a chart may pick out of text: the values of a file, its lines, and the tokens anywhere in it. */
export function partsIn(text: string): Part[] {
  const runs = randomRuns(text.replace(PEM, ' ')).filter(({ length }) => length >= SHORTEST_RUN);
  return [...nestedIn(text, 3), ...runs.map((run) => ({ text: run, isCredential: false }))];
}

/** A file may hold another. */
function nestedIn(text: string, depth: number): Part[] {
  const inner = depth > 0 ? fieldsIn(text).filter((field) => field.text !== text) : [];
  return [...inner, ...inner.flatMap((field) => nestedIn(field.text, depth - 1)), ...credentialsIn(text)];
}

/** Every string and number of a value, but the types of objects. An entry of `env` is under its `name`. */
export function partsOf(value: Json | undefined, path: Path = [], parts: Part[] = []): Part[] {
  if (Array.isArray(value)) for (const item of value) partsOf(item, path, parts);
  else if (isObject(value)) {
    for (const [key, field] of entries(value)) {
      const name = key === 'value' && typeof value.name === 'string' ? value.name : key;
      if (key !== 'kind' && key !== 'apiVersion') partsOf(field, [...path, name], parts);
    }
  } else {
    const text = String(value ?? '').trim();
    parts.push({ text, isCredential: isCredential(path, text) });
  }
  return parts;
}

/** The value after a key such as `password=`, and the password of a URL, as it is and decoded. */
export function credentialsIn(text: string): Part[] {
  if (!/[:=]/.test(text)) return [];
  const assignments = [...text.matchAll(ASSIGNMENT)].filter(([, key = '']) => mayHoldCredential(key));
  const assigned = assignments.flatMap(([, key = '', ...values]) =>
    partsOf(values.join('').replace(/(?<=\w)["',}]+$/, ''), [key]),
  );
  const logins = [...text.matchAll(LOGIN)].flatMap(([, password = '']) =>
    partsOf([password, querystring.unescape(password)], ['password']),
  );
  return [...assigned, ...logins].filter((part) => part.isCredential);
}

/** Only certificates, as text or in base64. Every client of a server is sent these. */
export function isCertificate(text: string): boolean {
  const plain = text.startsWith('LS0tLS1CRUdJTi') ? Buffer.from(text, 'base64').toString() : text;
  return plain.startsWith('-----BEGIN CERT') && plain.replace(CERTIFICATE, '').trim() === '';
}

function fieldsIn(text: string): Part[] {
  const documents = /^[{[]|^["\w-][^\s=]*:(\s|$)/m.test(text) ? documentsIn(text) : [];
  if (documents.some((document) => typeof document === 'object')) return partsOf(documents);
  const lines = text.replace(CERTIFICATE, '').split('\n');
  return lines.flatMap((line) => {
    const [, key = '', , value = line] = SETTING.exec(line.trim()) ?? [];
    return /^(-----.*-----|\[.*\]|\W*)$/.test(line.trim()) ? [] : partsOf(value, [key]);
  });
}

/** None, if it is no YAML or JSON. */
export function documentsIn(text: string): Json[] {
  return orElse(() => parseDocuments(text), []);
}
