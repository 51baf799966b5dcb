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
