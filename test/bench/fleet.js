// Rehearses a pull request that edits one chart, with nothing cached and then with the cache of the push before it.
// The repository is generated, unless REPOSITORY names one. That one is copied, and gets the flags in FLAGS (split at
// spaces). EDIT names its file that each push adds a comment to.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { busyMs, emptyCache, METER, milliseconds, output, ROOT, scratch } from './measure.js';

const SIZE = Number(process.env.RELEASES ?? 100);
const CHART = path.join(ROOT, 'cases/charts/database-1');
const SOURCE = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };

/** Each release has a chart of its own, and each ten have a Kustomization. */
function generated(size) {
  const object = (apiVersion, kind, name, namespace, spec) => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
    spec,
  });
  const files = {};
  for (let i = 0; i < size; i++) {
    const team = `team-${Math.floor(i / 10)}`;
    const chart = { spec: { chart: `./charts/db-${i}`, sourceRef: SOURCE, reconcileStrategy: 'Revision' } };
    const sync = { interval: '10m', path: `./apps/${team}`, prune: true, sourceRef: SOURCE };
    files[`cluster/${team}.yaml`] = object(
      'kustomize.toolkit.fluxcd.io/v1',
      'Kustomization',
      team,
      'flux-system',
      sync,
    );
    files[`apps/${team}/namespace.yaml`] = object('v1', 'Namespace', team);
    files[`apps/${team}/db-${i}.yaml`] = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', `db-${i}`, team, {
      interval: '10m',
      chart,
    });
  }
  const folder = scratch(files);
  for (let i = 0; i < size; i++) fs.cpSync(CHART, `${folder}/charts/db-${i}`, { recursive: true });
  const git = (...args) =>
    output(folder, 'git', '-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args);
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--no-gpg-sign', '--no-verify', '--message=Add the fleet');
  return { folder, flags: ['--fleet=cluster', '--base=HEAD'], edit: 'charts/db-0/templates/statefulset.yaml' };
}

function copied({ REPOSITORY, FLAGS = '', EDIT }) {
  const folder = scratch({});
  output('.', 'cp', '-RP', `${REPOSITORY}/.`, folder);
  return { folder, flags: FLAGS.split(' ').filter(Boolean), edit: EDIT };
}

/** A folder with a helm and a flux that run some shell, in which `$real` is the program and `$kept` that folder. */
function wrapped(codes) {
  const folders = [process.env.KUBEBUILDER_ASSETS, process.env.PATH].filter(Boolean).join(path.delimiter);
  const find = (name) => output('.', 'env', `PATH=${folders}`, 'bash', '-c', `command -v ${name}`).trim();
  const script = (name, code) => [name, `#!/usr/bin/env bash\nreal='${find(name)}' kept=\${0%/*}\n${code}\n`];
  return scratch(Object.fromEntries(Object.entries(codes).map((each) => script(...each))));
}

const TIMED = {
  helm: `TIMEFORMAT='%3U %3S'; { time "$real" "$@" 2>&3; } 3>&2 2>>"$kept/times"`,
  flux: 'exec "$real" "$@"',
};

// These keep one script for each release and each build, which does the same without seatrial and without a server.
const RECORDED = {
  helm: `job=$kept/job-\${1#*=}-\${*: -2:1}
if [[ $2 == template && $* != *--include-crds* ]] && mkdir "$job" 2>/dev/null; then
  cp "\${!#}" "$job/chart.tgz" && cat >"$job/values" && exec <"$job/values"
  printf '%q ' "$real" "$1" template --kube-version=1.33.0 --values=values "\${*: -2:1}" chart.tgz >"$job/run"
fi
exec "$real" "$@"`,
  flux: `job=$kept/job-$(cksum <build.json | tr ' ' -)
if mkdir "$job" 2>/dev/null; then cp -R . "$job" && printf '%q ' "$real" "\${@//$PWD/.}" >"$job/run"; fi
exec "$real" "$@"`,
};

/** One more push, and its rehearsal. */
function rehearse({ folder, flags, edit }, programs = wrapped(TIMED)) {
  if (edit) fs.appendFileSync(path.join(folder, edit), `\n# ${performance.now()}\n`);
  const meter = scratch({ 'meter.cjs': METER.replace("'usage.json'", "__dirname + '/usage.json'") });
  const args = [
    `--require=${meter}/meter.cjs`,
    `${ROOT}/dist/cli.cjs`,
    'rehearse',
    '--no-bisect',
    '-F',
    'json',
    ...flags,
  ];
  const { KUBEBUILDER_ASSETS = '', PATH } = process.env;
  const env = {
    ...process.env,
    KUBEBUILDER_ASSETS: programs,
    PATH: [KUBEBUILDER_ASSETS, PATH].filter(Boolean).join(':'),
  };
  const [start, busy] = [performance.now(), busyMs()];
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: folder,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const [seconds, cpu] = [(performance.now() - start) / 1000, (busyMs() - busy) / 1000];
  if (!stdout) throw new Error(stderr);
  const times = fs.readFileSync(`${programs}/times`, { encoding: 'utf8', flag: 'a+' }).split(/\s+/);
  const [{ render, verdict }] = JSON.parse(stdout).clusters;
  const { maxRSS } = JSON.parse(fs.readFileSync(`${meter}/usage.json`, 'utf8'));
  const helm = times.reduce((sum, each) => sum + Number(each), 0);
  return { seconds, cpu, helm, verdict, releases: render.releases, mebibytes: maxRSS / 1024 };
}

function cold(repository, programs) {
  emptyCache();
  return rehearse(repository, programs);
}

/** The least that a diff of two revisions does. A chart that needs a cluster fails here, which only makes it quicker. */
function buildAndTemplate(repository) {
  const kept = wrapped(RECORDED);
  cold(repository, kept);
  const jobs = fs.readdirSync(kept).filter((name) => name.startsWith('job-'));
  const args = ['-0', '-n1', `-P${os.availableParallelism()}`, 'bash', '-c', 'cd "$0" && . ./run && echo >ok; true'];
  const env = { PATH: process.env.PATH, HOME: scratch({}), KUBECONFIG: '/dev/null' };
  const options = { cwd: kept, env, input: [...jobs, ...jobs].join('\0'), stdio: ['pipe', 'ignore', 'ignore'] };
  const seconds = milliseconds(() => spawnSync('xargs', args, options)) / 1000;
  const done = jobs.filter((job) => fs.existsSync(`${kept}/${job}/ok`));
  return {
    seconds,
    name: `\`flux build\` and \`helm template\` of both revisions (${done.length} of ${jobs.length} succeed)`,
  };
}

export default function () {
  const repository = process.env.REPOSITORY ? copied(process.env) : generated(SIZE);
  const peer = buildAndTemplate(repository);
  const [first, second] = [cold(repository), rehearse(repository)];
  if (first.verdict !== second.verdict) throw new Error(`${first.verdict} when cold, but ${second.verdict} when warm`);
  const fleet = `a fleet of ${first.releases} releases (${first.verdict})`;
  const row = (work, ours, peer, theirs, most, unit = 's') => {
    return { work, ours, peer, theirs, unit, target: `at most ${most} times`, holds: ours <= most * theirs };
  };
  const rows = [
    row(`${fleet}, nothing cached: CPU time of all processes`, first.cpu, 'that of its helm runs', first.helm, 1.4),
    row('its peak memory', first.mebibytes, '1 GiB', 1024, 1, 'MiB'),
    row('the next push', second.seconds, 'nothing cached', first.seconds, 0.2),
    row('the next push', second.seconds, peer.name, peer.seconds, 1),
  ];
  if (process.env.REPOSITORY) return rows;
  return [
    ...rows,
    row('ten times the releases, nothing cached', cold(generated(10 * SIZE)).seconds, fleet, first.seconds, 12),
  ];
}
