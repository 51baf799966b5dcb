import path from 'node:path';
import { parseYaml } from '../../fakes/encoding/yaml-read.ts';
import { toYaml } from '../../fakes/encoding/yaml-write.ts';
import { digest } from '../../fakes/values/digest.ts';
import { caught, InputError } from '../../fakes/values/errors.ts';
import { isObject, type Json, type JsonObject } from '../../fakes/values/json.ts';
import { listAt, type Path, textAt, valueAt, withValue } from '../../fakes/values/paths.ts';
import { unknownValue } from '../../fakes/values/unknown.ts';
import { escapeRegExp } from '../objects/reference.ts';
import { mapScalars } from '../state/secrets/stand-ins.ts';
import { cached } from '../system/cached.ts';
import { namingFile } from '../system/read-file.ts';
import { faultsOf, manifestsIn } from './manifests.ts';
import { clone, download, type Fetched, fetchOnce, isGitBase, isRemote } from './remote.ts';
import { decryptedFile, ENCRYPTED } from './sops.ts';
import { SourceTree } from './source-tree.ts';

const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const MOST_NESTED_REMOTES = 8;

/** `data` is a generator's file, and `plugin` the settings of a built-in generator or transformer, which name more files. */
type Role = 'resource' | 'component' | 'plugin' | 'patch' | 'data' | 'other';

/** The fields that name a file, in a kustomization and in a plugin's settings. Go reads their names in any case. */
const FIELDS: [RegExp, Role][] = [
  [/^(resources|bases)\.#$/iu, 'resource'],
  [/^components\.#$/iu, 'component'],
  [/^(generators|transformers|validators)\.#$/iu, 'plugin'],
  [/^(patchesStrategicMerge|paths)\.#$|^(patches(Json6902)?\.#\.)?path$/iu, 'patch'],
  [/^((configMap|secret)Generator\.#\.)?files\.#$/iu, 'data'],
  [/^((configMap|secret)Generator\.#\.)?(envs\.#|env)$/iu, 'other'],
  [/^(crds|configurations)\.#$|^(replacements\.#|openapi)\.path$|^targetFilePath$/iu, 'other'],
];

export interface Fetching {
  offline: boolean;
  fetched: Map<string, Promise<Fetched | undefined>>;
  /** The git bases that led here. */
  within?: string[];
}

/** Where a path is written, and the folder that it starts at. */
interface Site {
  folder: string;
  placeOf(field: Path): string;
  /** The folder of the kustomization that uses these resources as a plugin's settings. */
  pluginsOf?: string;
}

/** All the files that a build reads. They name nothing but each other, so flux can be left alone with a copy of them. */
export class Closure {
  readonly files = new Map<string, Buffer>();
  /** The files that each folder's kustomization has as resources. */
  readonly resources = new Map<string, Set<string>>();
  readonly errors: string[] = [];
  readonly unfetched: string[] = [];
  /** The encrypted files that are no resources. */
  readonly ciphertexts: string[] = [];
  /** A kustomization cannot be read, so the files that it names are missing here. */
  isPartial = false;
  readonly #tree: SourceTree;
  readonly #fetching: Fetching;
  readonly #dropsDependents: boolean;
  /** Whether each folder lacks a remote resource. */
  readonly #lacks = new Map<string, boolean>();

  /** `dropsDependents` leaves out the replacements and merged generators, which may need an unfetched object. */
  constructor(tree: SourceTree, fetching: Fetching, dropsDependents = false) {
    this.#tree = tree;
    this.#fetching = fetching;
    this.#dropsDependents = dropsDependents;
  }

  /** Adds what a Kustomization's spec needs, and gives the spec for flux. */
  async addSpec(spec: JsonObject, folder: string, placeOf: Site['placeOf']): Promise<JsonObject> {
    if (this.kustomizationIn(folder)) await this.#addFolder(folder, 'resource');
    else await this.#scan(folder, folder);
    const isThere = (each: Json) => typeof each !== 'string' || this.#tree.kindOf(path.join(folder, each, '.'));
    const components = listAt(spec, 'components').filter((each) => !spec.ignoreMissingComponents || isThere(each));
    const own = await this.#follow({ components }, { folder, placeOf });
    const patches = listAt(spec, 'patches');
    return {
      ...spec,
      ...own,
      patches: this.unfetched.length > 0 ? patches.flatMap((each) => this.#targeted(each, folder)) : patches,
    };
  }

  kustomizationIn(folder: string): string | undefined {
    return KUSTOMIZATION_FILES.map((name) => path.join(folder, name)).find(
      (file) => this.#tree.kindOf(file) === 'file',
    );
  }

  /** In a folder with no kustomization, Flux takes every YAML file, and every folder that has one. */
  async #scan(folder: string, top: string): Promise<void> {
    for (const file of this.#tree.list(folder)) {
      if (this.#tree.kindOf(file) === 'folder')
        await (this.kustomizationIn(file) ? this.#addFolder(file, 'resource') : this.#scan(file, top));
      else if (/\.ya?ml$/.test(file)) this.#addFile(file, top);
    }
  }

  #addFile(file: string, resourceOf?: string): void {
    const bytes = this.#tree.read(file);
    cached(this.files, file, () => decryptedFile(file, bytes));
    if (!resourceOf && bytes.includes(ENCRYPTED)) this.ciphertexts.push(bytes.toString());
    if (resourceOf) cached(this.resources, resourceOf, () => new Set<string>()).add(file);
  }

  async #addFolder(folder: string, role: Role, pluginsOf?: string): Promise<void> {
    const key = `${folder}\0${pluginsOf}`;
    // Each kustomization that uses such a folder must notice what it lacks.
    if (this.#lacks.get(key)) this.unfetched.push(this.unfetched[0]!);
    if (this.#lacks.has(key)) return;
    this.#lacks.set(key, false);
    const file = this.kustomizationIn(folder)!;
    const [shown, text] = [this.#tree.shown(file), this.#tree.read(file).toString()];
    const parsed = caught(InputError, () => namingFile(shown, () => parseYaml(text), text) ?? {});
    this.isPartial ||= parsed instanceof InputError || !isObject(parsed);
    if (parsed instanceof InputError) return void this.errors.push(parsed.message);
    if (!isObject(parsed)) return void this.errors.push(`${shown}:1: a kustomization must be a map`);
    const placeOf = (field: Path) => manifestsIn(shown, text)[0]?.placeOf(field) ?? shown;
    // Such a patch could make a plugin read any file of this machine.
    const patching =
      pluginsOf && Object.keys(parsed).find((field) => /^(patches|replacements|transformers|components)/iu.test(field));
    if (patching)
      this.errors.push(`${placeOf([patching])}: seatrial cannot build ${patching} on the settings of a plugin`);
    const before = role === 'component' ? 0 : this.unfetched.length;
    const followed = await this.#follow(parsed, { folder, placeOf, pluginsOf });
    this.#lacks.set(key, this.unfetched.length > before);
    this.files.set(file, Buffer.from(toYaml(this.#lacks.get(key) ? this.#lenient(followed, folder) : followed)));
  }

  /** Adds the files that a document names, and gives the document with local paths in place of addresses. */
  async #follow(document: JsonObject, site: Site): Promise<JsonObject> {
    const named: [string, Path, Role][] = [];
    mapScalars(document, (value, field) => {
      const pattern = field.map((key) => (typeof key === 'number' ? '#' : key)).join('.');
      const role = FIELDS.find(([fields]) => fields.test(pattern))?.[1];
      if (role && typeof value === 'string' && value) named.push([value, field, role]);
      return value;
    });
    const removed: Path[] = [];
    // A component works on the resources, so it must be known by then whether some are lacking.
    named.sort((a, b) => Number(a[2] === 'component') - Number(b[2] === 'component'));
    for (const [value, field, role] of named) {
      const local = await this.#addNamed(value, role, site, () => site.placeOf(field));
      if (local === undefined)
        removed.unshift(field.length > 1 && field.at(-1) === 'path' ? field.slice(0, -1) : field);
      else if (local !== value) document = withValue(document, field, local);
    }
    return removed.reduce(without, document);
  }

  async #addNamed(value: string, role: Role, site: Site, place: () => string): Promise<string | undefined> {
    const inline = /\n|^\s*\{/.test(value) ? manifestsIn('', value) : [];
    if (inline.length > 0 && faultsOf(inline).length === 0 && (role === 'patch' || role === 'plugin'))
      return role === 'patch' ? value : this.#followPlugins('', value, site.folder, place);
    const [, key = '', name = value] = (role === 'data' && /^([^=]*=)(.*)$/s.exec(value)) || [];
    const pluginsOf = role === 'plugin' ? site.folder : role === 'resource' ? site.pluginsOf : undefined;
    if (isRemote(name)) {
      const file = await this.#addRemote(name, role, pluginsOf !== undefined);
      return (
        file &&
        (role === 'data' ? key || `${path.basename(name)}=` : '') + path.relative(`/r/${site.folder}`, `/r/${file}`)
      );
    }
    const file = path.isAbsolute(name) ? name : path.join(site.folder, name, '.');
    const kind = this.#tree.kindOf(file);
    const fail = (why: string) => this.errors.push(`${place()}: ${name} ${why}`);
    const included = kind ? undefined : this.#tree.includedAt(file);
    if (included) return void this.unfetched.push(included);
    if (!kind) fail(this.#tree.whyMissing(file));
    else if (kind === 'folder' && !['resource', 'component', 'plugin'].includes(role)) fail('is a folder, not a file');
    else if (kind === 'folder' && !this.kustomizationIn(file)) fail('has no kustomization.yaml');
    else if (kind === 'folder') await this.#addFolder(file, role, pluginsOf);
    else if (pluginsOf === undefined) this.#addFile(file, role === 'resource' ? site.folder : undefined);
    else
      this.files.set(
        file,
        Buffer.from(await this.#followPlugins(this.#tree.shown(file), this.#tree.read(file).toString(), pluginsOf)),
      );
    // kustomize would try some such names as an address first.
    return /[:@]/.test(name) ? `${key}./${name}` : value;
  }

  async #followPlugins(shown: string, text: string, folder: string, place?: () => string): Promise<string> {
    const settings: string[] = [];
    for (const manifest of manifestsIn(shown, text, this.errors)) {
      const placeOf = place ?? ((field: Path) => manifest.placeOf(field));
      if (Array.isArray(manifest.object)) this.errors.push(`${placeOf([])}: the settings of a plugin must be a map`);
      settings.push(toYaml(await this.#follow(manifest.object, { folder, placeOf })));
    }
    return settings.join('---\n');
  }

  /** Remote files lie beside the repository. A remote plugin is not fetched, since it names more files. */
  async #addRemote(address: string, role: Role, isPlugin: boolean): Promise<string | undefined> {
    const { offline, fetched, within = [] } = this.#fetching;
    const isBase = (role === 'resource' || role === 'component') && isGitBase(address);
    const fetch = offline ? undefined : () => (isBase ? this.#fetchBase(address, role) : download(address));
    const isRefused = isPlugin || within.includes(address) || within.length > MOST_NESTED_REMOTES;
    const found = isRefused ? undefined : await cached(fetched, address, () => fetchOnce(address, fetch));
    const folder = `../remote/${digest(address)}/repository`;
    this.unfetched.push(...(found?.unfetched ?? [address]));
    for (const [file, content] of found?.files ?? [])
      this.files.set(path.join(folder, file), Buffer.from(content, 'base64'));
    if (found || role !== 'data') return found && path.join(folder, found.entry);
    this.files.set(folder, Buffer.from(unknownValue(path.basename(address))));
    return folder;
  }

  async #fetchBase(address: string, role: Role): Promise<Fetched> {
    const { folder, entry } = await clone(address);
    const within = [...(this.#fetching.within ?? []), address];
    const base = new Closure(new SourceTree(folder, { rules: '!*' }), { offline: false, fetched: new Map(), within });
    await base.#addNamed(`./${entry}`, role, { folder: '.', placeOf: () => address }, () => address);
    if (base.errors.length > 0) throw new InputError(base.errors.join('\n'));
    return {
      files: [...base.files].map(([file, bytes]) => [file, bytes.toString('base64')]),
      entry,
      unfetched: base.unfetched,
    };
  }

  /** A kustomization that still builds when some of its objects are missing. */
  #lenient(document: JsonObject, folder: string): JsonObject {
    const merges = listAt(document, 'patchesStrategicMerge').map((each) => ({
      [/\n|^\s*\{/.test(each as string) ? 'patch' : 'path']: each,
    }));
    const patches = [...merges, ...listAt(document, 'patches')].flatMap((each) => this.#targeted(each, folder));
    const lenient = { ...document, patchesStrategicMerge: undefined, patches };
    if (!this.#dropsDependents) return lenient;
    const created = (field: string) =>
      listAt(document, field).filter((each) => !/merge|replace/.test(textAt(each, 'behavior')));
    return {
      ...lenient,
      replacements: [],
      vars: [],
      configMapGenerator: created('configMapGenerator'),
      secretGenerator: created('secretGenerator'),
    };
  }

  /** A patch that matches nothing is an error only if it has no `target`. */
  #targeted(patch: Json, folder: string): Json[] {
    const text = textAt(patch, 'patch') || (this.files.get(path.join(folder, textAt(patch, 'path')))?.toString() ?? '');
    const parts = valueAt(patch, 'target') ? [] : manifestsIn('', text);
    if (parts.length === 0 || faultsOf(parts).some((fault) => fault.includes('has no'))) return [patch];
    return parts.map(({ object }) => {
      const { name, namespace = '' } = object.metadata;
      return {
        patch: parts.length > 1 ? toYaml(object) : text,
        target: { kind: object.kind, name: escapeRegExp(name), namespace },
      };
    });
  }
}

function without(document: JsonObject, field: Path): JsonObject {
  const [parent, index] = [field.slice(0, -1), field.at(-1)];
  const list = valueAt(document, parent);
  const rest = Array.isArray(list) && list.filter((_, i) => i !== index);
  return rest ? withValue(document, parent, rest) : withValue(document, field, undefined);
}
