import fs from 'node:fs';
import { ApiError, InputError } from '../../../../fakes/values/errors.ts';
import { labelMatcher } from '../../../../fakes/cluster/selectors.ts';
import { at, type KubeObject } from '../../../../fakes/values/json.ts';
import { findHelm } from '../../../system/programs.ts';

export interface RenderOptions {
  oldChart?: string;
  newChart?: string;
  selector?: string[];
  chartName?: string[];
  helmVersion?: 3 | 4;
}

export interface RenderPlan {
  helm: string;
  oldChart: string;
  newChart: string;
  selects: (release: KubeObject) => boolean;
}

/** Checks the flags of the render check before any migration runs. Undefined if none is given. */
export function planRenders(options: RenderOptions): RenderPlan | undefined {
  const { oldChart, newChart, selector = [], chartName = [], helmVersion = 4 } = options;
  const isSelective = selector.length + chartName.length > 0;
  if (oldChart === undefined && newChart === undefined && !isSelective) return undefined;
  if (oldChart === undefined || newChart === undefined || !isSelective)
    throw new InputError('the render check needs --old-chart, --new-chart, and --selector or --chart-name');
  for (const chart of [oldChart, newChart]) {
    if (!fs.statSync(chart, { throwIfNoEntry: false })?.isFile() && !fs.existsSync(`${chart}/Chart.yaml`))
      throw new InputError(`${chart}: no chart archive, and no folder with a Chart.yaml`);
  }
  const matchers = selector.map(parseSelector);
  const helm = findHelm(helmVersion);
  if (helm === undefined) throw new InputError('the render check runs the real helm, which is not on PATH');
  const selects = ({ metadata, spec }: KubeObject) =>
    matchers.some((matches) => matches(metadata.labels)) ||
    chartName.some((name) => at(spec, 'chartRef', 'name') === name || at(spec, 'chart', 'spec', 'chart') === name);
  return { helm, oldChart, newChart, selects };
}

function parseSelector(selector: string): ReturnType<typeof labelMatcher> {
  try {
    return labelMatcher(selector);
  } catch (error) {
    throw error instanceof ApiError ? new InputError(`--selector ${selector}: ${error.message}`) : error;
  }
}
