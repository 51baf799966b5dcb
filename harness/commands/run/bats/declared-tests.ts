import fs from 'node:fs';

export interface DeclaredTest {
  /** As bats reports it, unless it holds a variable. */
  name: string;
  /** As bats' filters see it. */
  written: string;
  line: number;
  /** It is indented, or within an `if` or a here-document, so the file may mean to leave it out. */
  isConditional: boolean;
}

const DECLARATION = /^\s*@test\s+(.*\S)\s+\{|([^\s()]+)\s*\(?\)?\s+\{\s+#\s*@test\s*$/;

/** The tests that can be seen in a file without running it. bats itself reports no line for a test. */
export function declaredTests(file: string): DeclaredTest[] {
  let [depth, hereEnd] = [0, ''];
  return fs
    .readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((text, i) => {
      if (hereEnd) hereEnd = text.trim() === hereEnd ? '' : hereEnd;
      else {
        depth += Number(/^(if|case)\s/.test(text)) - Number(/^(if\s.*;\s*|case\s.*\s)?(fi|esac)\b/.test(text));
        hereEnd = /(?<!<)<<-?\s*['"\\]?([A-Za-z_]\w*)/.exec(text)?.[1] ?? '';
      }
      const isConditional = depth > 0 || hereEnd !== '' || /^\s/.test(text);
      const [, quoted, functionName] = DECLARATION.exec(text) ?? [];
      const written = (quoted ?? functionName)?.replace(/^['"]|['"]$/g, '');
      return written === undefined
        ? []
        : [{ name: written.replace(/\\([\\$`"])/g, '$1'), written, line: i + 1, isConditional }];
    });
}
