import { project } from '../../project.ts';

/** The files of a chart at `folder`. Its name is the folder's last part. */
export function chart(
  folder,
  templates = {},
  { version = '1.0.0', more = '', name = folder.split('/').at(-1), ...files } = {},
) {
  const entries = Object.entries(templates).map(([file, text]) => [`templates/${file}.yaml`, text]);
  const all = [
    ['Chart.yaml', `apiVersion: v2\nname: ${name}\nversion: ${version}\n${more}`],
    ...entries,
    ...Object.entries(files),
  ];
  return Object.fromEntries(all.map(([file, text]) => [`${folder}/${file}`, text]));
}

export const claim = (name = '{{ .Release.Name }}', annotations = '{}') =>
  `apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: ${name}\n  annotations: ${annotations}\n` +
  'spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n';

export const configMap = (name, value = 'x') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  v: '${value}'\n`;

export const hr = (name, spec = {}, values) => ({ release: `a/${name}`, chart: name, spec, values });

/** Rehearses a plain chart bump from old/ to new/. */
export async function bump(files, items, flags = ['--with={complete: true}', '--old-charts=old']) {
  const { seatrial, read } = project({ ...files, 'state.json': Array.isArray(items) ? { items } : items });
  const args = ['rehearse', '--state=state.json', '--new-charts=new', '--no-bisect', '-F', 'json', ...flags];
  const { exitCode, stdout, stderr } = await seatrial(args);
  const [cluster] = stdout ? JSON.parse(stdout).clusters : [];
  const said = (type) =>
    cluster.findings.filter((each) => each.type === type).map(({ objects, message }) => `${objects} ${message}`);
  return { exitCode, stderr, read, said, ...cluster };
}
