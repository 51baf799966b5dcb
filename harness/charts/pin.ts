import path from 'node:path';
import { NotModelled } from '../../fakes/values/errors.ts';
import type { KubeObject } from '../../fakes/values/json.ts';
import { textAt, valueAt } from '../../fakes/values/paths.ts';
import { STAND_IN } from '../state/secrets/stand-ins.ts';
import { orElse } from '../system/or-else.ts';
import { isExact, isInRange, newestFirst } from './version-range.ts';

/** The package that is asked of a chart repository or a registry. */
export interface Pin {
  /** The URL without the chart's name. Empty if the source object is not here. */
  repository: string;
  name: string;
  /** A version or a range, or else a tag. Empty for the newest, and beside a digest. */
  version: string;
  isTag?: boolean;
  /** A regular expression for the tags that a range chooses from. */
  filter?: string;
  digest?: string;
  isPlainHttp?: boolean;
  /** Its HelmRepository has `type: oci` without an `oci://` URL, or the other way round. */
  isMistyped?: boolean;
}

/** Says why a release has no chart. */
export class MissingChart extends NotModelled {
  /** Absent if Flux is sure to get no chart either. */
  mend?: string;
  /** Equal on both sides if the same chart is missing. */
  identity: string;

  constructor(message: string, mend?: string) {
    super(message);
    this.mend = mend;
    this.identity = message;
  }
}

/** `source` is a HelmRepository. */
export function pinIn(source: KubeObject | undefined, name: string, version: string): Pin {
  const repository = textAt(source, 'spec.url').replace(/\/+$/, '');
  const isMistyped =
    repository.startsWith('oci:') !== (textAt(source, 'spec.type') === 'oci') && !STAND_IN.test(repository);
  return { repository, name, version, isMistyped, isPlainHttp: valueAt(source, 'spec.insecure') === true };
}

/** `source` is an OCIRepository. In Flux a digest comes before a range, and that before a tag. */
export function pinOf(source: KubeObject): Pin {
  const [digest, range, tag = ''] = ['digest', 'semver', 'tag'].map((key) => textAt(source, `spec.ref.${key}`));
  const { repository: url, isPlainHttp } = pinIn(source, '', '');
  const place = { repository: path.posix.dirname(url), name: path.posix.basename(url), isPlainHttp };
  if (range) return { ...place, version: range, filter: textAt(source, 'spec.ref.semverFilter'), digest };
  return { ...place, version: tag || (digest ? '' : 'latest'), isTag: true, digest };
}

/** The one of some charts or tags that Flux would take. A tag such as `latest` may stand for any version. */
export function bestFor<T extends { version: string }>(pin: Pin, all: T[]): T | undefined {
  if (STAND_IN.test(pin.version) || (pin.digest && !(pin.isTag && isFixed(pin)))) return undefined;
  const wanted = versionOfTag(pin.version);
  const meets = (version: string) =>
    pin.isTag && isFixed(pin)
      ? versionOfTag(version) === wanted
      : isNamedTag(pin) || isInRange(versionOfTag(version), pin.isTag ? wanted : pin.version || '*');
  const met = all.filter(({ version }) => meets(version) && passesFilter(pin, version));
  const exact = met.find(({ version }) => versionOfTag(version) === wanted);
  return exact ?? met.sort((a, b) => newestFirst(versionOfTag(a.version), versionOfTag(b.version)))[0];
}

function passesFilter({ filter = '' }: Pin, tag: string): boolean {
  return orElse(() => new RegExp(filter).test(tag.replaceAll('+', '_')), false);
}

/** Whether it names one version, and is no range or moving tag. */
export function isFixed({ version }: Pin): boolean {
  return isExact(versionOfTag(version));
}

export function isNamedTag({ isTag = false, version }: Pin): boolean {
  return isTag && !/^v?\d+(\.\d+){0,2}([-+_].*)?$/.test(version);
}

export function pinText({ repository, name, version, digest }: Pin): string {
  const from = repository && `from ${repository.replace(/\/\/[^/]*@/, '//')}`;
  return [name, version || (digest ? '' : '*'), digest, from].filter(Boolean).join(' ');
}

/** A tag cannot hold a `+`. */
function versionOfTag(tag: string): string {
  return tag.replace(/^v(?=\d)/, '').replaceAll('_', '+');
}
