import type { Path } from '../../../fakes/values/paths.ts';
import type { FieldClue } from './clue.ts';

/** One step of a JSONPath: `.key`, `['key']`, a filter with its field and value, or an index. */
const STEP = /\.((?:\\.|[^.[\s\\])+)|\[['"]([^\]]*)['"]\]|\[\?\(@(\S+?)\s*(?:==\s*['"]?(.*?)['"]?)?\)\]|\[[^\]]*\]/g;

/** The fields that a JSONPath template of kubectl reads. */
export function jsonPathFields(template: string): FieldClue[] {
  const clues: FieldClue[] = [];
  const ranges: Path[] = [];
  function follow(expression: string, from: Path): Path {
    const path = [...from];
    for (const [, key, quoted, filter, value] of expression.matchAll(STEP)) {
      const name = (key ?? quoted)?.replaceAll('\\', '');
      path.push(name === '*' ? 'example' : (name ?? 0));
      if (filter) clues.push({ path: follow(filter, path), wanted: value === undefined ? undefined : { value } });
    }
    return path;
  }
  for (const [, action = ''] of template.matchAll(/\{\s*([^"}][^}]*?)\s*\}/g)) {
    if (action === 'end') ranges.pop();
    else if (action.startsWith('range ')) ranges.push(follow(action.slice(6), ranges.at(-1) ?? []));
    else clues.push({ path: follow(action, ranges.at(-1) ?? []) });
  }
  return clues;
}

/** The fields that a Go template reads. */
export function goTemplateFields(template: string): FieldClue[] {
  const clues: FieldClue[] = [];
  /** What `.` means inside each open block. */
  const dots: Path[] = [];
  for (const [, action = ''] of template.matchAll(/\{\{-?\s*(.*?)\s*-?\}\}/gs)) {
    const dot = dots.at(-1) ?? [];
    const fields = action.matchAll(/(?:\b(index|eq|ne) +)?(?<![^\s(])((?:\.\w+)+)(?: +"([^"]*)")?/g);
    const own = [...fields].map(([, name, chain = '', text]): FieldClue => {
      const path = [...dot, ...chain.split('.').slice(1)];
      if (name === undefined || text === undefined) return { path };
      return name === 'index' ? { path: [...path, text] } : { path, wanted: { value: text } };
    });
    const [keyword] = action.split(' ');
    if (keyword === 'end') dots.pop();
    else if (keyword === 'range') dots.push([...(own[0]?.path ?? dot), 0]);
    else if (keyword === 'with' || keyword === 'if') dots.push(keyword === 'if' ? dot : (own[0]?.path ?? dot));
    if (keyword !== 'range') clues.push(...own);
  }
  return clues;
}
