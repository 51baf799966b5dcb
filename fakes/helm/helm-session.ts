import { NotModelled } from '../values/errors.ts';
import { HelmError, type Call, type FlagWords } from './call.ts';
import { inScratch, offlineHelm } from './render.ts';
import { valueArguments } from './value-flags.ts';

/** The user's real helm, set up for one call. */
export interface HelmSession {
  scratch: string;
  /** Where the call's chart is. */
  chart: string;
  /** The call's value flags. */
  values: string[];
  /** Runs a command of helm's that needs no cluster, and passes its warnings on. A failure is a HelmError. */
  run(args: string[]): Promise<string>;
}

/** These say where to fetch a chart and whom to trust, which has no bearing on a local one. */
export const FETCH_FLAGS = `--ca-file=string --cert-file=string --devel --insecure-skip-tls-verify --key-file=string
  --keyring=string --pass-credentials --password=string --plain-http --username=string --version=string`;

/** Helm 3.15 calls these unknown and later releases of helm 3 take them, so for helm 3 there is no one answer. */
export const AFTER_3_15 = '--hide-notes --skip-schema-validation --take-ownership';

export const UNMODELLED_CHART_FLAGS = {
  3: AFTER_3_15,
  both: '--dependency-update --enable-dns --post-renderer=string --post-renderer-args=array --repo=string --verify --render-subchart-notes',
} satisfies FlagWords;

export async function withHelmSession<T>(
  call: Call,
  chartArgument: string,
  work: (session: HelmSession) => Promise<T>,
): Promise<T> {
  const chart = await locate(call, chartArgument);
  const helm = call.setting.realHelm();
  if (helm === undefined) {
    throw new NotModelled(
      `rendering a chart without a real helm: put one on PATH, or name it in SEATRIAL_HELM${call.major}`,
    );
  }
  return inScratch(async (scratch) => {
    const { args: values, copies } = await valueArguments(call, scratch);
    const run = async (args: string[]) => {
      const { exit, stdout, stderr } = await offlineHelm(helm, scratch, [`--namespace=${call.namespace}`, ...args]);
      const said = [...copies].reduce((text, [copy, file]) => text.replaceAll(copy, () => file), stderr);
      const [warnings = '', ...failure] = said.split(/^Error: /m);
      if (exit !== 0 && failure.length === 0)
        throw new NotModelled(`a chart on which ${helm} ends without an answer: ${said}`);
      call.stderr(warnings);
      if (exit !== 0) throw new HelmError(failure.join('Error: ').replace(/\n$/, ''));
      return stdout;
    };
    return work({ scratch, chart, values, run });
  });
}

async function locate({ caller }: Call, chart: string): Promise<string> {
  if ((await caller.read(chart)).kind !== 'missing') return caller.hostPath(chart);
  if (/^[./]/.test(chart)) throw new HelmError(`path "${chart}" not found`);
  throw new NotModelled(`a chart that is no local folder or archive, ${chart}`);
}
