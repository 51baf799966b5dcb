import { execa } from 'execa';
import { jqPrograms } from './jq-programs.ts';
import { Tree } from './syntax.ts';
import { cached } from '../../system/cached.ts';

const JQ_COMPILE_ERROR = 3;
const compileErrors = new Map<string, Promise<string | undefined>>();

/** The syntax error that an edit adds to a script, or to a jq program in it. Earlier errors are ignored. */
export async function newSyntaxError(before: Tree, text: string): Promise<string | undefined> {
  const after = new Tree(text);
  if (after.errors.length > before.errors.length) return after.errors[0];
  const [old = [], edited = []] = [before, after].map((tree) => jqPrograms(tree).map((program) => program.text));
  const firstError = async (programs: string[], others: string[]) =>
    (await Promise.all(programs.filter((program) => !others.includes(program)).map(compileError))).find(Boolean);
  const error = await firstError(edited, old);
  return error && !(await firstError(old, edited)) ? error : undefined;
}

function compileError(program: string): Promise<string | undefined> {
  const variables = [...new Set(program.match(/(?<=\$)[a-zA-Z]\w*/g))].flatMap((name) => ['--arg', name, '']);
  const args = ['--null-input', ...variables, `empty | (${program}\n)`];
  return cached(compileErrors, program, async () => {
    const { exitCode, stderr } = await execa('jq', args, { reject: false, stdin: 'ignore' });
    return exitCode === JQ_COMPILE_ERROR ? stderr.split('\n')[0] : undefined;
  });
}
