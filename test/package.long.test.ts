import fs from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { needs } from './needs.ts';
import { project, ROOT } from './project.ts';

const FILES = {
  'package.json': { type: 'module' },
  'cases/x.case.yaml':
    "cases: [{name: it works, script: {inline: 'kubectl create cm c'}, expect: {objects: {cm/default/c: present}}}]",
  'x.bats': 'bats_load_library seatrial\n@test "in bats" {\n  seatrial_start\n  kubectl create cm c\n}\n',
  'migrations/1': '#!/bin/sh\nkubectl label hr --all -A seen=yes',
  'fleet.json': { items: [{ metadata: { namespace: 't', name: 'db' } }] },
  'api.ts': `import { run, type Run } from 'seatrial';
    const result: Run = await run({ script: { inline: 'kubectl create cm c' } });
    console.log(result.object('cm/default/c')?.metadata.name);
    // @ts-expect-error: the types know the keys of a case
    export const misspelt = () => run({ scirpt: 'x' });`,
  'x.test.ts': `import { run } from 'seatrial';
    import { testCases } from 'seatrial/vitest';
    import { expect, test } from 'vitest';
    testCases();
    test('matchers', async () => expect(await run({ script: { inline: 'exit 3' } })).toExitWith(3));`,
};

// Installing needs the registry, so this runs in CI only.
needs(process.env.CI && 'npm')('the packed package', () => {
  test(
    'runs a case from the command, the typed API and vitest, and rehearses a fleet',
    { timeout: 1_200_000 },
    async () => {
      // Packing builds, which must not pull dist/ from under the other tests.
      const copy = project().folder;
      fs.cpSync(ROOT, copy, { recursive: true, filter: (file) => !/\/(node_modules|dist|\.git)$/.test(file) });
      fs.symlinkSync(`${ROOT}/node_modules`, `${copy}/node_modules`);
      const { folder } = project(FILES);
      await execa('npm', ['pack', '--pack-destination', folder], { cwd: copy });

      const inProject = execa({ cwd: folder, env: { NO_COLOR: '1' } });
      const tarball = fs.readdirSync(folder).find((name) => name.endsWith('.tgz'));
      await inProject`npm install --prefer-offline ./${tarball} vitest@4`;
      expect((await inProject`npx seatrial run`).stdout).toBe('1..1\nok 1 it works');
      expect((await inProject`npx seatrial run -j 2 x.bats`).stdout).toBe('1..1\nok 1 in bats');
      expect((await inProject`npx seatrial rehearse migrations --state fleet.json --from 1 -F html`).stdout).toContain(
        '<script',
      );
      await inProject`bash node_modules/seatrial/docs/example/pull-request.sh demo`;
      const inDemo = inProject({ cwd: `${folder}/demo`, reject: false });
      const { stdout } = await inDemo`npx seatrial rehearse --fleet clusters/prod --base main`;
      expect(stdout).toContain('FAIL: 1 claim is lost');
      expect(fs.existsSync(`${folder}/node_modules/seatrial/dist/case.schema.json`)).toBe(true);
      await inProject`${ROOT}/node_modules/.bin/tsc --strict --skipLibCheck --module nodenext --outDir out api.ts x.test.ts`;
      expect((await inProject`node out/api.js`).stdout).toBe('c');
      expect((await inProject`npx vitest run x.test.ts`).stdout).toMatch(/Tests +2 passed/);
    },
  );
});
