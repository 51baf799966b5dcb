import { project } from '../../../../project.ts';

const FLEET = { items: [{ metadata: { namespace: 'a', name: 'db' }, spec: { values: { version: 1 } } }] };
const HEAD = 'bats_load_library seatrial\nsetup() { seatrial_start --state fleet.json; }\n';
export const suite = (text) => project({ 'fleet.json': FLEET, 'a.bats': HEAD + text });
