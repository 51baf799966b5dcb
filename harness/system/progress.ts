const WIDTH = 24;
const REDRAW_MS = 100;
const ERASE_LINE = '\r\x1b[K';

export interface Progress {
  tick(done?: number): void;
  /** More work has turned up. */
  grow(more: number): void;
  /** Takes the bar off the screen, so that a line can be printed. The next tick brings it back. */
  done(): void;
}

/** A bar on stderr, when that is a terminal. */
export function progress(total: number, label: string): Progress {
  const isShown = process.stderr.isTTY && process.env.TERM !== 'dumb';
  let finished = 0;
  let drawnAt: number | undefined;

  function draw(): void {
    if (!isShown || (drawnAt !== undefined && performance.now() - drawnAt < REDRAW_MS)) return;
    drawnAt = performance.now();
    const filled = Math.round(WIDTH * Math.min(finished / (total || 1), 1));
    const line = `${label} [${'#'.repeat(filled).padEnd(WIDTH, '-')}] ${finished}/${total}`;
    // A line that wraps cannot be erased.
    process.stderr.write(ERASE_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  }

  draw();
  return {
    tick(done = 1) {
      finished += done;
      draw();
    },
    grow(more) {
      total += more;
      draw();
    },
    done() {
      if (drawnAt !== undefined) process.stderr.write(ERASE_LINE);
      drawnAt = undefined;
    },
  };
}
