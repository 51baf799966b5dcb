import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { needs } from '../../../needs.ts';
import { CLI, project } from '../../../project.ts';
import { asCases, planAndResults } from './twin-suites.ts';
import { recipe } from './recipe.ts';

needs('actionlint')("the manual's CI matrix", () => {
  const workflow = recipe('.github/workflows/migrations.yml');
  const lint = (input) => execa('actionlint', ['-'], { input, reject: false });

  test('passes actionlint, which would catch a slip in it', async () => {
    expect(await lint(workflow)).toMatchObject({ exitCode: 0, stdout: '' });
    expect((await lint(workflow.replace('matrix.index', 'matrix.indx'))).stdout).toContain('"indx" is not defined');
  });
});

test("the logs of the manual's Indexed Job merge into the whole run", async () => {
  const { completions, template } = parse(recipe('job.yaml')).spec;
  const [program, ...args] = template.spec.containers[0].command;
  const { seatrial, folder, write } = project({
    'cases/a.case.yaml': asCases([{ name: 'passes' }, { name: 'fails', fails: true }]),
    'bin/npx': `#!/bin/sh\nshift; exec '${process.execPath}' '${CLI}' "$@"`,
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
