import path from 'node:path';
import v8 from 'node:v8';
import { goJson } from '../../fakes/go/json.ts';
import type { Context, Lookup } from '../../fakes/helm/engine/action.ts';
import { RenderError } from '../../fakes/helm/engine/errors.ts';
import { lookUp } from '../../fakes/helm/engine/lookup.ts';
import type { Rendered } from '../../fakes/helm/engine/render.ts';
import { PACKAGE_FOLDER } from '../../fakes/shim/scripts.ts';
import { digest } from '../../fakes/values/digest.ts';
import { equal } from '../../fakes/values/json.ts';
import { comparable } from '../objects/compare.ts';
import { DiskCache } from '../system/disk-cache.ts';
import { textOrNothing } from '../system/files.ts';
import type { Traits } from './traits.ts';

/** Helm may fail for a passing reason, such as a full disk. These failures are the chart's own. */
const LASTING = /execution error|executing "|parse error|values don't meet|requires kubeVersion/;
const MOST_QUESTION_LISTS = 8;

/** One run of helm, and what it was told of the cluster. */
export interface Render {
  rendered?: Rendered;
  error?: unknown;
  lookups: Lookup[];
  /** The entries of discovery that it could depend on. */
  served: string;
}

/** All that a render depends on. `key` stands for what the cluster has no part in. */
export interface RenderRequest {
  key: string;
  traits: Traits;
  context: Context;
}

type Question = Pick<Lookup, 'apiVersion' | 'namespace' | 'name'> & { kind?: string };

let build: string | undefined;

/**
 * The renders of earlier runs. A key leads to the questions that its chart has asked of clusters, and the key with this
 * cluster's answers leads to a render.
 */
export class StoredRenders {
  readonly #disk = new DiskCache('renders');
  /** An entry with random values serves once in a run, since helm would draw others the next time. */
  readonly #uses = new Map<string, number>();

  async orRun(request: RenderRequest, run: () => Promise<Render>): Promise<Render> {
    const helm = request.traits.isFleeting ? undefined : await request.context.realHelm()?.identity?.();
    if (helm === undefined) return run();
    build ??= digest(process.version + textOrNothing(path.join(PACKAGE_FOLDER, 'dist/program.cjs')));
    const key = [build, helm, request.key].join();
    const asked = () => this.#get<Question[][]>(key) ?? [];
    for (const questions of asked()) {
      const lookups = questions.map((question) => answer(question, request.context));
      const served = servedTo(request, lookups);
      const found = this.#use(key, { lookups, served }, request, (entry) => this.#get<Rendered | string>(entry));
      if (found !== undefined)
        return {
          lookups,
          served,
          ...(typeof found === 'string' ? { error: new RenderError(found) } : { rendered: found }),
        };
    }
    const render = await run();
    const result = storable(render, request);
    if (result === undefined) return render;
    this.#use(key, render, request, (entry) => this.#set(entry, result));
    const own = render.lookups.map(({ apiVersion, type, namespace, name }) => {
      return { apiVersion, kind: type?.kind, namespace, name };
    });
    this.#set(key, [own, ...asked().filter((each) => !equal(each, own))].slice(0, MOST_QUESTION_LISTS));
    return render;
  }

  #use<T>(key: string, { lookups, served }: Render, { traits }: RenderRequest, use: (entry: string) => T): T {
    const answers = lookups.map(({ apiVersion, type, namespace, name, objects }) => [
      [apiVersion, type?.kind, type?.namespaced, namespace, name].join(),
      traits.readsServerFields ? objects : objects.map(comparable),
    ]);
    const entry = digest(goJson([key, served, answers]), 64);
    const uses = this.#uses.get(entry) ?? 0;
    const result = use(`${entry} ${uses}`);
    if (result !== undefined && traits.draws) this.#uses.set(entry, uses + 1);
    return result;
  }

  #get<T>(key: string): T | undefined {
    const bytes = this.#disk.get(key);
    return bytes && (v8.deserialize(bytes) as T);
  }

  #set<T>(key: string, value: T): T {
    this.#disk.set(key, v8.serialize(value));
    return value;
  }
}

export function servedTo({ traits, context }: RenderRequest, lookups: Lookup[], all?: string[]): string {
  const asked = [...traits.askedTypes, ...lookups.flatMap(({ type, apiVersion }) => (type ? [] : apiVersion))];
  if (asked.length === 0) return '';
  return (all ?? context.api.types.advertised())
    .filter((entry) => asked.some((start) => entry.startsWith(start)))
    .join();
}

function answer({ kind, ...question }: Question, { api }: Context): Lookup {
  const asked = { ...question, type: kind ? api.types.forKind(question.apiVersion, kind) : undefined };
  return { ...asked, objects: lookUp(api, asked) };
}

/** The render, or the message of its failure. Undefined if another run could get something else from the same answers. */
function storable({ rendered, error, lookups, served }: Render, request: RenderRequest): Rendered | string | undefined {
  if (served !== servedTo(request, lookups)) return undefined;
  const message = error instanceof RenderError && LASTING.test(error.message) ? error.message : undefined;
  if (message?.includes('error calling lookup')) return undefined;
  const texts = [message, rendered?.manifest, rendered?.notes, ...(rendered?.hooks ?? []).map((hook) => hook.manifest)];
  const uids = lookups.flatMap(({ objects }) => objects[0]?.metadata.uid ?? []);
  const isCopied = (uid: string) => !request.traits.readsServerFields && texts.some((text) => text?.includes(uid));
  return uids.some(isCopied) ? undefined : (rendered ?? message);
}
