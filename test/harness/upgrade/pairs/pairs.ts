import { FAILURES } from './pairs-that-fail.ts';
import { PRUNES } from './pairs-that-prune.ts';
import { UNINSTALLS } from './pairs-that-uninstall.ts';

/**
 * Upgrades, each in a faulty version and a mended one. The keys under `faulty` and `mended` replace the pair's own.
 *
 * - `old`, `new`: the objects of the chart `app`, or those of each chart by its name. A text is a template.
 * - `crds`: the objects in the `crds` folder of the new `app`.
 * - `releases`: the specs of the HelmReleases, by name. Without it there is just `app`.
 * - `setup`, `migration`: shell that runs on both sides, before and after the uids are noted.
 * - `edit`: more of the migration, which changes HelmReleases. Only the fake has any.
 * - `before`, `steps`: what Flux does before and after the migration, in the words of stand-in.sh.
 * - `replays`: it is also rehearsed on what the real helm has installed, with no old chart.
 * - `says`: part of the message about the loss.
 * - `loses`: the object, the end of its chain of causes, and its mend.
 * - `fails`: the HelmRelease, and helm's error.
 */
const PAIRS = { ...PRUNES, ...UNINSTALLS, ...FAILURES };

const byChart = (charts) => (Array.isArray(charts) ? { app: charts } : charts);

export const versionsOf = (pairs) =>
  Object.entries(pairs).flatMap(([title, { faulty, mended, ...shared }], i) =>
    Object.entries({ faulty, mended }).map(([which, own]) => {
      const pair = { releases: { app: {} }, steps: 'upgrade app', ...shared, ...own };
      const before = Object.keys(pair.releases).map((name) => `install ${name} old/${name}`);
      const version = { before: before.join('\n'), ...pair, old: byChart(pair.old), new: byChart(pair.new) };
      return { title: `${title}: ${which}`, namespace: `${which}-${i}`, ...version };
    }),
  );

export const VERSIONS = versionsOf(PAIRS);
