import path from 'node:path';
import { isKustomization } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { digest } from '../../fakes/values/digest.ts';
import { at, type KubeObject } from '../../fakes/values/json.ts';
import { objectAt, type Path, textAt } from '../../fakes/values/paths.ts';
import type { FindObject } from '../charts/repository.ts';
import { Closure, type Fetching } from './closure.ts';
import type { FluxProgram } from './flux-program.ts';
import { isStrict } from './flux-version.ts';
import { faultsOf, type Manifest, manifestsIn } from './manifests.ts';
import type { Broken, Build } from './revision.ts';
import { isEncrypted, wasEncrypted, withEncodedUnknowns, withStandIns } from './sops.ts';
import type { SourceTree } from './source-tree.ts';
import { variablesFor } from './variables.ts';

const RENDERED_FIELDS = 'targetNamespace namePrefix nameSuffix patches images components commonMetadata'.split(' ');
const FLUX_KUSTOMIZATION = /apiVersion\W+kustomize\.toolkit\.fluxcd\.io\//;
const NEEDS_MISSING_OBJECT = /nothing selected by|cannot merge or replace|cannot be mapped to a field/;

/** Builds the Kustomizations of one revision. */
export class Builder {
  readonly #flux: FluxProgram;
  readonly #fetching: Fetching;
  /** The files that may define a Kustomization, by the name that messages give them. */
  readonly #definitions = new Map<string, () => string>();

  constructor(flux: FluxProgram, fetching: Fetching) {
    this.#flux = flux;
    this.#fetching = fetching;
  }

  mayDefine(shown: string, read: () => string): void {
    this.#definitions.set(shown, read);
  }

  async build(kustomization: KubeObject, tree: SourceTree, find: FindObject, dropsDependents = false): Promise<Build> {
    const folder = folderOf(kustomization);
    const placeOf = (field: Path) => this.#definitionOf(kustomization)?.placeOf(['spec', ...field]) ?? folder;
    const foreign = tree.kindOf(folder) ? undefined : tree.includedAt(folder);
    if (foreign) return { foreign };
    if (tree.kindOf(folder) !== 'folder') {
      const why = tree.kindOf(folder) ? 'is a file, not a folder' : tree.whyMissing(folder);
      return {
        reason: 'ArtifactFailed',
        errors: [`${placeOf(['path'])}: the path ${folder} of Kustomization ${kustomization.metadata.name} ${why}`],
      };
    }
    const closure = new Closure(tree, this.#fetching, dropsDependents);
    const whole = await closure.addSpec(objectAt(kustomization, 'spec'), folder, placeOf);
    const resources = [...closure.resources.values()].map((files) => [...files]);
    for (const file of resources.flat()) this.mayDefine(tree.shown(file), () => tree.read(file).toString());
    const failed = (errors: string[]): Broken => {
      const texts = [...closure.files.values()].map(String);
      const hidesOthers = closure.isPartial || texts.some((text) => FLUX_KUSTOMIZATION.test(text));
      return { ...broken(errors), digest: digest(stringifyJson([whole, texts, closure.ciphertexts])), hidesOthers };
    };
    if (closure.errors.length > 0) return failed([...closure.errors, ...readAll(resources, tree).errors]);

    const spec = Object.fromEntries(RENDERED_FIELDS.map((field) => [field, whole[field]]));
    const substitute = variablesFor(kustomization, find, [stringifyJson(spec), ...closure.files.values()]);
    if (substitute)
      closure.files.forEach((bytes, file, files) => files.set(file, withEncodedUnknowns(bytes, substitute)));
    const postBuild = substitute && { substitute };
    const input = {
      files: closure.files,
      folder,
      spec: { ...spec, postBuild },
      isStrict: !!substitute && isStrict(find),
    };
    // The command passes over an object with no apiVersion, where the controller fails.
    const isWhole = () =>
      readAll(resources, tree).manifests.every(({ object }) => at(object, 'apiVersion') || !at(object, 'kind'));
    const rendered = await this.#flux.render(input, isWhole);
    const unfetched = [...new Set(closure.unfetched)];
    if (typeof rendered === 'string') {
      if (!dropsDependents && unfetched.length > 0 && NEEDS_MISSING_OBJECT.test(rendered))
        return this.build(kustomization, tree, find, true);
      const { manifests, errors } = readAll(resources, tree);
      const fileIn = (inner = folder) => closure.kustomizationIn(inner);
      const placeIn = (inner?: string) => (fileIn(inner) ? tree.shown(fileIn(inner)!) : placeOf(['path']));
      return failed(errors.length > 0 ? errors : [located(rendered, manifests, placeIn)]);
    }
    const encrypted = at(kustomization, 'spec', 'decryption') ? [] : rendered.filter(needsDecryption);
    const origin = digest(closure.ciphertexts.join());
    if (encrypted.length === 0) return { objects: rendered.map((each) => withStandIns(each, origin)), unfetched };
    const secrets = readAll(resources, tree).manifests.filter(({ object }) => isEncrypted(object));
    const why = `is encrypted with SOPS, and Kustomization ${kustomization.metadata.name} has no spec.decryption`;
    const secretAt = (name: string) => secrets.find(({ object }) => name.includes(object.metadata.name))?.placeOf();
    return failed(encrypted.map(({ metadata: { name } }) => `${secretAt(name) ?? placeOf([])}: Secret ${name} ${why}`));
  }

  #definitionOf(kustomization: KubeObject): Manifest | undefined {
    const texts = [...this.#definitions].sort().map(([shown, read]) => [shown, read()] as const);
    const all = texts.flatMap(([shown, text]) => (text.includes('kustomize.toolkit') ? manifestsIn(shown, text) : []));
    const likeness = ({ object }: Manifest) =>
      ['metadata.name', 'spec.path'].filter((field) => textAt(object, field) === textAt(kustomization, field)).length;
    return all
      .filter((each) => isKustomization(each.object) && likeness(each) > 0)
      .sort((a, b) => likeness(b) - likeness(a))[0];
  }
}

/** The controller joins the path to the source's root, which `..` cannot leave. */
export function folderOf(kustomization: KubeObject): string {
  return path.join('.', path.join('/', textAt(kustomization, 'spec.path')), '.');
}

export function broken(errors: string[]): Broken {
  return { reason: 'BuildFailed', errors };
}

/** The errors that are not among the former ones, on whichever line. */
export function newErrors(errors: string[], former: string[] = []): string[] {
  const withoutLines = (error: string) => error.replace(/(?<=\S):\d+\b/g, '');
  return errors.filter((error) => !former.map(withoutLines).includes(withoutLines(error)));
}

function needsDecryption(object: KubeObject): boolean {
  const isDisabled = object.metadata.annotations?.['kustomize.toolkit.fluxcd.io/decrypt']?.toLowerCase() === 'disabled';
  return object.kind === 'Secret' && wasEncrypted(object) && !isDisabled;
}

/** flux stops at the first error, and seldom gives its line. Each group of files is one kustomization's resources. */
function readAll(groups: string[][], tree: SourceTree): { manifests: Manifest[]; errors: string[] } {
  const errors: string[] = [];
  const read = (file: string) => manifestsIn(tree.shown(file), tree.read(file).toString(), errors);
  const manifests = groups.map((files) => files.flatMap(read));
  return { manifests: manifests.flat(), errors: [...new Set([...errors, ...manifests.flatMap(faultsOf)])] };
}

/** What flux said, after the place of the objects that it names, or else of the kustomization that it failed in. */
function located(message: string, manifests: Manifest[], placeIn: (folder?: string) => string): string {
  // kustomize names each folder on its way down, and says the cause last.
  const [, folder, said = ''] =
    /^(?:.*(?:recursed accumulation of|make target for) path '([^']*)': |kustomize build failed: )?(.*)/.exec(
      message.replace(/\s+/g, ' '),
    )!;
  const [twice, kind, id] =
    /may not add resource with an already registered id: (\w+)\.[^/]*\/([^\s']+)\.[^\s']*/.exec(said) ?? [];
  const name = id ?? /^var substitution failed for '(.*?)'/.exec(said)?.[1];
  const isIt = (object: KubeObject) => (kind ? object.kind === kind : stringifyJson(object).includes('${'));
  const named = manifests.filter(({ object }) => object.metadata.name === name && isIt(object));
  const [place = placeIn(folder), ...others] = new Set(named.map((each) => each.placeOf()));
  return `${place}: ${twice ?? said}${others.map((other) => `; see also ${other}`).join('')}`;
}
