import path from 'node:path';
import { isKustomization } from '../../fakes/controllers/flux/kustomize/kustomization.ts';
import { stringifyJson } from '../../fakes/encoding/json.ts';
import { at, type KubeObject } from '../../fakes/values/json.ts';
import { objectAt, type Path, textAt } from '../../fakes/values/paths.ts';
import type { FindObject } from '../charts/repository.ts';
import { Closure, type Fetching } from './closure.ts';
import type { FluxProgram } from './flux-program.ts';
import { faultsOf, type Manifest, manifestsIn } from './manifests.ts';
import type { Broken, Built } from './revision.ts';
import { isEncrypted, wasEncrypted, withStandIns } from './sops.ts';
import type { SourceTree } from './source-tree.ts';
import { variablesFor } from './variables.ts';

const RENDERED_FIELDS = [
  'targetNamespace',
  'namePrefix',
  'nameSuffix',
  'patches',
  'images',
  'components',
  'commonMetadata',
];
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

  async build(
    kustomization: KubeObject,
    tree: SourceTree,
    find: FindObject,
    dropsDependents = false,
  ): Promise<Built | Broken> {
    const folder = folderOf(kustomization);
    const placeOf = (field: Path) => this.#definitionOf(kustomization)?.placeOf(['spec', ...field]) ?? folder;
    if (tree.kindOf(folder) !== 'folder') {
      const why = tree.kindOf(folder) ? 'is a file, not a folder' : tree.whyMissing(folder);
      return {
        reason: 'ArtifactFailed',
        errors: [`${placeOf(['path'])}: the path ${folder} of Kustomization ${kustomization.metadata.name} ${why}`],
      };
    }
    const closure = new Closure(tree, this.#fetching, dropsDependents);
    const whole = await closure.addSpec(objectAt(kustomization, 'spec'), folder, placeOf);
    const read = (file: string) => tree.read(file).toString();
    for (const files of closure.resources.values())
      for (const file of files) this.mayDefine(tree.shown(file), () => read(file));
    const groups = (errors?: string[]) =>
      [...closure.resources.values()].map((files) =>
        [...files].flatMap((file) => manifestsIn(tree.shown(file), read(file), errors)),
      );
    const faults = (errors: string[] = []) => [...new Set([groups(errors).flatMap(faultsOf), errors].reverse().flat())];
    if (closure.errors.length > 0) return broken([...closure.errors, ...faults()]);

    const spec = Object.fromEntries(RENDERED_FIELDS.map((field) => [field, whole[field]]));
    const substitute = variablesFor(kustomization, find, [
      stringifyJson(spec),
      ...[...closure.files.values()].map(String),
    ]);
    // The command passes over an object with no apiVersion, where the controller fails.
    const isWhole = () =>
      groups()
        .flat()
        .every(({ object }) => at(object, 'apiVersion') || !at(object, 'kind'));
    const rendered = await this.#flux.render(
      closure.files,
      folder,
      { ...spec, postBuild: substitute && { substitute } },
      isWhole,
    );
    const unfetched = [...new Set(closure.unfetched)];
    if (!Array.isArray(rendered)) {
      if (!dropsDependents && unfetched.length > 0 && NEEDS_MISSING_OBJECT.test(rendered.said))
        return this.build(kustomization, tree, find, true);
      const errors = faults();
      if (errors.length > 0) return broken(errors);
      // kustomize names each folder on its way down, and says the cause last.
      const deepest = [
        ...rendered.said.matchAll(/(?:recursed accumulation of path|recursed merging from path) '([^']*)'/g),
      ].at(-1);
      const file = closure.kustomizationIn(deepest?.[1] ?? folder);
      const said = rendered.said
        .slice(deepest ? deepest.index + deepest[0].length + 2 : 0)
        .replace(/^kustomize build failed: /, '');
      const places = namedIn(said, groups().flat()).map((each) => each.placeOf());
      const [place = file ? tree.shown(file) : placeOf(['path']), ...others] = places;
      return broken([`${place}: ${said.replace(/\s+/g, ' ')}${others.map((other) => `; see also ${other}`).join('')}`]);
    }
    const encrypted = at(kustomization, 'spec', 'decryption') ? [] : rendered.filter(needsDecryption);
    if (encrypted.length === 0) return { objects: rendered.map(withStandIns), unfetched };
    const secrets = groups()
      .flat()
      .filter(({ object }) => isEncrypted(object));
    return broken(
      encrypted.map(({ metadata: { name } }) => {
        const place = secrets.find(({ object }) => name.includes(object.metadata.name))?.placeOf() ?? placeOf([]);
        return `${place}: Secret ${name} is encrypted with SOPS, and Kustomization ${kustomization.metadata.name} has no spec.decryption`;
      }),
    );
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

function needsDecryption(object: KubeObject): boolean {
  const isDisabled = object.metadata.annotations?.['kustomize.toolkit.fluxcd.io/decrypt']?.toLowerCase() === 'disabled';
  return object.kind === 'Secret' && wasEncrypted(object) && !isDisabled;
}

/** The objects that a message of flux's is about: those that come twice, or the one whose variables cannot be filled in. */
function namedIn(said: string, manifests: Manifest[]): Manifest[] {
  const [, kind, id] = /already registered id: (\w+)\.[^/]*\/(\S+)\./.exec(said) ?? [];
  const name = id ?? /^var substitution failed for '(.*?)'/.exec(said)?.[1];
  const isIt = (object: KubeObject) => (kind ? object.kind === kind : stringifyJson(object).includes('${'));
  return manifests.filter(({ object }) => object.metadata.name === name && isIt(object));
}
