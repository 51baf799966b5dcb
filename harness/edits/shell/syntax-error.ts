import { execa } from 'execa';
import { jqPrograms } from './jq-programs.ts';
import { Tree } from './syntax.ts';

const JQ_COMPILE_ERROR = 3;
const verdicts = new Map<string, Promise<string | undefined>>();

/** What an edit broke in a script, or in a jq program inside it. What was broken before says nothing of the edit. */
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
  const verdict =
    verdicts.get(program) ??
    execa('jq', ['--null-input', ...variables, `empty | (${program}\n)`], { reject: false, stdin: 'ignore' }).then(
      ({ exitCode, stderr }) => (exitCode === JQ_COMPILE_ERROR ? stderr.split('\n')[0] : undefined),
    );
  verdicts.set(program, verdict);
  return verdict;
}
