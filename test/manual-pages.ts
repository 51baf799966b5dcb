import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { needs } from './needs.ts';
import { CLI, project, ROOT } from './project.ts';

export const pages = ['README.md', ...fs.readdirSync(`${ROOT}/docs`).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith('.md'),
);
export const textOf = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');
const blocksOf = (page) => [...textOf(page).matchAll(/^```\w+ (file=\S+|run.*|output)\n([^]*?)^```$/gm)];

const programsOf = (mark) => /needs=(\S+)/.exec(mark)?.[1];

/** A test of the page's examples for each list of programs that some need, as in `run needs=helm,flux`. */
export function examplesOf(page, options = {}) {
  const runs = blocksOf(page).flatMap(([, mark]) => (mark.startsWith('run') ? mark : []));
  for (const programs of new Set(runs.map(programsOf)))
    needs(...(programs?.split(',') ?? []))(page, () => {
      test(`the examples ${programs ? `that need ${programs} ` : ''}work`, options, () =>
        runExamples(page, (mark) => programsOf(mark) === programs),
      );
    });
}

/**
 * A block marked `file=NAME` is written, one marked `run` is run, and one marked `output` is part of what that printed.
 * The next run starts in the folder where the last one ended. A run whose mark `isWanted` refuses is left out, with its output.
 */
async function runExamples(page, isWanted) {
  const { folder, read, write } = project({
    'bin/seatrial': `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"`,
    gitconfig: '[user]\nname = example\nemail = example@example.com\n',
    'bin/npx': '#!/bin/sh\nexec "$@"',
  });
  // The first case starts from nothing, as its reader does.
  for (const name of page === 'docs/first-case.md' ? [] : ['migrations', 'cases', 'seatrial.yaml', 'docs/example'])
    fs.cpSync(path.join(ROOT, name), path.join(folder, name), { recursive: true });
  fs.mkdirSync(`${folder}/node_modules`);
  fs.symlinkSync(ROOT, `${folder}/node_modules/seatrial`);
  fs.symlinkSync(fs.realpathSync(`${ROOT}/node_modules/vitest`), `${folder}/node_modules/vitest`);
  const env = {
    PATH: `${folder}/bin:${ROOT}/node_modules/.bin:${ROOT}/node_modules/bats/bin:${process.env.PATH}`,
    GIT_CONFIG_GLOBAL: `${folder}/gitconfig`,
  };
  let printed;
  let cwd = folder;
  for (const [, mark, text] of blocksOf(page)) {
    if (mark.startsWith('file=')) write(mark.slice('file='.length), text);
    else if (mark === 'output') {
      if (printed !== null) expect(printed).toContain(text.trimEnd());
    } else if (!isWanted(mark)) printed = null;
    else {
      const { exitCode, all } = await execa('bash', ['-ec', `trap 'pwd >"$0"' EXIT\n${text}`, `${folder}/cwd`], {
        cwd,
        env,
        all: true,
        reject: false,
      });
      expect(exitCode, `${text}\n${all}`).toBe(Number(/exit=(\d+)/.exec(mark)?.[1] ?? 0));
      printed = all;
      cwd = read('cwd').trim();
    }
  }
}
