import { textAt, valueAt } from '../../values/paths.ts';
import type { Controller } from '../controller.ts';
import { Informer } from '../informer.ts';
import { Writer } from '../writer.ts';
import { CAPACITY } from './match.ts';
import { REQUEST, sizeAt } from '../../cluster/rules/storage/claim-and-volume.ts';

const RESIZE_MS = 5000;

/** Grows the volume of a bound claim that asks for more. The API server has checked that its class allows it. */
export const resizer: Controller = (context) => {
  const objects = new Informer('PersistentVolumeClaim', 'PersistentVolume');
  const write = new Writer(context);
  return (change) => {
    const { before, after } = change;
    if (objects.update(change) !== 'PersistentVolumeClaim' || !before || !after) return;
    if (textAt(before, REQUEST) === textAt(after, REQUEST)) return;
    context.schedule(after, RESIZE_MS, () => {
      const claim = objects.latest(after);
      if (!claim || textAt(claim, 'status.phase') !== 'Bound') return;
      const wanted = sizeAt(claim, REQUEST);
      const volume = objects.get('PersistentVolume', textAt(claim, 'spec.volumeName'));
      if (volume && sizeAt(volume, CAPACITY) < wanted) write.update(volume, { [CAPACITY]: valueAt(claim, REQUEST) });
      if (sizeAt(claim, 'status.capacity.storage') < wanted)
        write.setStatus(claim, { 'capacity.storage': valueAt(claim, REQUEST) });
    });
  };
};
