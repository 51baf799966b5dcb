import fs from 'node:fs';

export interface DeclaredTest {
  /** As bats reports it, unless it holds a variable. */
  name: string;
  /** As bats' filters see it. */
  written: string;
  line: number;
}

const DECLARATION = /^\s*@test\s+(.*\S)\s+\{|([^\s()]+)\s*\(?\)?\s+\{\s+#\s*@test\s*$/;

/** The tests that can be seen in a file without running it. bats itself reports no line for a test. */
export function declaredTests(file: string): DeclaredTest[] {
  return fs
    .readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((text, i) => {
      const [, quoted, functionName] = DECLARATION.exec(text) ?? [];
      const written = (quoted ?? functionName)?.replace(/^['"]|['"]$/g, '');
      return written === undefined ? [] : [{ name: written.replace(/\\([\\$`"])/g, '$1'), written, line: i + 1 }];
    });
}
