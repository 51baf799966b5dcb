import { project } from '../../../project.ts';
import { asBats, asCases } from './twin-suites.ts';

const TESTS = {
  a: [
    { name: 'adopts release 1', tags: ['fast', 'redis'] },
    { name: 'adopts release 22 (a.b) #4', tags: ['redis'], fails: true },
    { name: 'waits for d', skip: 'no controller', tags: ['slow'] },
  ],
  b: [{ name: 'stamps -x "last"' }, { name: 'Adopts nothing', tags: ['fast', 'area:flux'], fails: true }],
  'deep/c': [{ name: 'adopts in a subfolder', tags: ['fast'] }],
};

export function twins() {
  const files = Object.entries(TESTS).flatMap(([name, tests]) => [
    [`cases/${name}.case.yaml`, asCases(tests)],
    [`test/${name}.bats`, asBats(tests)],
  ]);
  return project(Object.fromEntries(files));
}
