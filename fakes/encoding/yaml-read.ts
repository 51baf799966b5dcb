import type { Json } from '../cluster/value.ts';
import { DocumentError, lineAt } from './document-error.ts';
import { yamlLibrary } from './yaml-library.ts';
import { parseTree, type Section } from './yaml-tree.ts';
import { keyOf, valueOf } from './yaml-value.ts';

export interface LocatedDocument {
  value: Json;
  /** The line of the deepest key or item on the path that exists. */
  lineOf(path: (string | number)[]): number;
}

/** The first document of a text, as sigs.k8s.io/yaml reads it: null if there is none. Throws a DocumentError. */
export function parseYaml(text: string): Json {
  return read({ text: text.replace(/^\uFEFF/, ''), linesBefore: 0 });
}

/** Every document that is not empty. */
export function parseYamlStream(text: string): Json[] {
  return sections(text)
    .map(read)
    .filter((value) => value !== null);
}

/** Every document that is not empty, with its lines. A repeated key is an error, since it would drop what it repeats. */
export function parseYamlWithLines(text: string): LocatedDocument[] {
  return sections(text).flatMap((section) => {
    const tree = parseTree(section);
    const value = valueOf(tree, section, { uniqueKeys: true });
    const lineOf = (path: (string | number)[]) => section.linesBefore + lineAt(section.text, offsetOf(tree, path));
    return value === null ? [] : [{ value, lineOf }];
  });
}

function read(section: Section): Json {
  return valueOf(parseTree(section), section, { uniqueKeys: false });
}

/** kubectl cuts a stream at its `---` lines before it parses any of it. */
function sections(stream: string): Section[] {
  const parts = stream.replace(/^\uFEFF/, '').split(/(?<=^|\n)---([^\n]*)(?:\n|$)/);
  const found: Section[] = [];
  for (let i = 0, linesBefore = 0; i < parts.length; i += 2) {
    const [text = '', rest = ''] = parts.slice(i, i + 2);
    if (text !== '') found.push({ text, linesBefore });
    linesBefore += lineAt(text, text.length);
    if (!/^\s*(#|$)/.test(rest)) {
      const reason = `invalid Yaml document separator: ${rest.trim()}`;
      throw new DocumentError(linesBefore, reason, reason);
    }
  }
  return found;
}

function offsetOf(tree: unknown, path: (string | number)[]): number {
  const { isMap, isNode, isScalar, isSeq } = yamlLibrary();
  let node = tree;
  let marked = tree;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && keyOf(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    marked = pair?.key ?? node ?? marked;
  }
  return (isNode(marked) ? marked.range?.[0] : 0) ?? 0;
}
