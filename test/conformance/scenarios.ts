import fs from 'node:fs';
import path from 'node:path';
import { parseJson } from '../../fakes/encoding/json.ts';
import { attempt } from '../../harness/attempt/attempt.ts';
import { removeFolder, temporaryFolder } from '../../harness/system/cleanup.ts';
import { withTrial } from '../../harness/attempt/trial.ts';
import { normalise } from './normalise.ts';

const SECONDS_A_SCENARIO = 120;
const DRIVER = `for step in "$0"/*.sh; do
  bash -o pipefail "$step" >"$step.stdout" 2>"$step.stderr"
  echo $? >"$step.exit"
done`;

/** Each file of a folder with its scenarios, and the state of each with its fixtures read in. */
export function loadAreas(folder) {
  const read = (file) => parseJson(fs.readFileSync(path.resolve(folder, file), 'utf8'));
  const stateOf = ({ state = [] }) => state.flatMap((entry) => (typeof entry === 'string' ? read(entry).items : entry));
  const names = fs.readdirSync(folder).filter((name) => name.endsWith('.json'));
  return names.sort().map((name) => ({ name, file: path.join(folder, name), scenarios: read(name), stateOf }));
}

/** Runs a scenario's steps in one cluster and one folder. A step that did not run to its end has no `exit`. */
export async function play(backend, { steps, files = {}, helm, controllers }, state) {
  const root = fs.realpathSync(temporaryFolder());
  const cwd = path.join(root, 'work');
  const scripts = steps.map((_, i) => path.join(root, `${String(i).padStart(4, '0')}.sh`));
  const read = (file) => normalise(fs.readFileSync(file, 'utf8').replaceAll(cwd, '<DIR>'));
  try {
    fs.mkdirSync(cwd);
    steps.forEach(({ run }, i) => fs.writeFileSync(scripts[i], `${run}\n`));
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      fs.writeFileSync(path.join(cwd, name), text);
    }
    const script = { command: ['bash', '-c', DRIVER, root] };
    const spec = { script, cwd, env: { LC_ALL: 'C' }, helmVersion: helm, timeout: SECONDS_A_SCENARIO };
    const control = controllers && { groups: controllers, knownTypes: () => () => true };
    const { problems, after } = await withTrial(backend, { state, control }, (trial) => attempt(trial, spec));
    const played = steps.map(({ run }, i) => {
      if (!fs.existsSync(`${scripts[i]}.exit`)) return { run };
      const [exit, stdout, stderr] = ['exit', 'stdout', 'stderr'].map((part) => read(`${scripts[i]}.${part}`));
      return { run, exit: Number(exit), stdout, stderr };
    });
    return { steps: played, problems: problems.map(({ message }) => message), after };
  } finally {
    removeFolder(root);
  }
}
