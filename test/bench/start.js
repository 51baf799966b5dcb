import { medians, milliseconds, output, seatrial } from './measure.js';

export default function () {
  const [ours, theirs] = medians(31, [
    () => milliseconds(() => seatrial('.', 'exec', '--', 'true')),
    () => milliseconds(() => output('.', process.execPath, '-e', '0')),
  ]);
  const target = 'at most 2.5 times';
  return [
    {
      work: '`seatrial exec -- true`',
      peer: '`node -e 0`',
      ours,
      theirs,
      unit: 'ms',
      target,
      holds: ours <= 2.5 * theirs,
    },
  ];
}
