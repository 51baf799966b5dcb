import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { needs } from '../../../needs.ts';
import { CLI, project, ROOT } from '../../../project.ts';
import { asCases, planAndResults } from './twin-suites.ts';
import { recipe } from './recipe.ts';

const NPX = `#!/bin/sh\nshift; exec '${process.execPath}' '${CLI}' "$@"`;

needs('actionlint')("the manual's workflows", () => {
  const lint = (input) => execa('actionlint', ['-'], { input, reject: false });

  test.each([
    ['migrations', 'matrix.index'],
    ['rehearse', 'github.token'],
  ])('%s passes actionlint, which would catch a slip in it', async (name, expression) => {
    const workflow = recipe(`.github/workflows/${name}.yml`);
    expect(await lint(workflow)).toMatchObject({ exitCode: 0, stdout: '' });
    expect((await lint(workflow.replace(expression, `${expression}x`))).stdout).toContain('x" is not defined');
  });
});

needs(
  'git',
  'helm',
  'flux',
)("the manual's jobs for a pull request", () => {
  const { steps } = parse(recipe('.github/workflows/rehearse.yml')).jobs.rehearse;
  const { script, after_script } = parse(recipe('.gitlab-ci.yml')).rehearse;

  test.each([
    ['GitHub', 2, ...steps.flatMap(({ run }) => run ?? []).slice(1)],
    ['GitLab', 1, script.join('\n'), after_script.join('\n')],
  ])('%s finds the base from a shallow clone, fails, and posts the report', async (_, depth, rehearse, post) => {
    const poster = '#!/bin/sh\ncase "$*" in *7*rehearsal.md* | *rehearsal.md*7*) cat rehearsal.md ;; esac';
    const { folder } = project({ 'bin/npx': NPX, 'bin/gh': poster, 'bin/curl': poster });
    await execa('bash', [`${ROOT}/docs/example/pull-request.sh`, 'origin'], { cwd: folder });
    await execa('git', ['clone', `--depth=${depth}`, `file://${folder}/origin`, 'job'], { cwd: folder });
    const env = {
      PATH: `${folder}/bin:${process.env.PATH}`,
      ...{ NUMBER: '7', FORK: 'false', GITHUB_STEP_SUMMARY: `${folder}/summary`, CI_MERGE_REQUEST_IID: '7' },
      CI_MERGE_REQUEST_DIFF_BASE_SHA: (await execa('git', ['rev-parse', 'main'], { cwd: `${folder}/origin` })).stdout,
    };
    const run = (text) => execa('bash', ['-ec', text], { cwd: `${folder}/job`, env, reject: false });
    expect((await run(post)).stdout).toContain('The rehearsal did not run');
    expect((await run(rehearse)).exitCode).toBe(1);
    expect((await run(post)).stdout).toMatch(/Rehearsal: fail[^]*PersistentVolumeClaim\/shop\/data <- pruned/);
  });
});

test("the logs of the manual's Indexed Job merge into the whole run", async () => {
  const { completions, template } = parse(recipe('job.yaml')).spec;
  const [program, ...args] = template.spec.containers[0].command;
  const { seatrial, folder, write } = project({
    'cases/a.case.yaml': asCases([{ name: 'passes' }, { name: 'fails', fails: true }]),
    'bin/npx': NPX,
  });
  const pods = Array.from({ length: completions }, (_, index) => {
    const env = { JOB_COMPLETION_INDEX: String(index), PATH: `${folder}/bin:${process.env.PATH}` };
    const local = args.map((arg) => arg.replace('/dev/termination-log', 'termination-log'));
    return execa(program, local, { cwd: folder, env, all: true });
  });
  write('shards.json', (await Promise.all(pods)).map(({ all }) => `${all}\n`).join(''));
  const merged = await seatrial(['merge', 'shards.json']);
  expect([merged.exitCode, ...planAndResults(merged)]).toEqual([1, '1..2', 'ok 1 passes', 'not ok 2 fails']);
});
