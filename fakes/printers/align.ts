const MIN_WIDTH = 6;
const PADDING = 3;

/** Lines up cells as kubectl's tabwriter does. A tab or a newline inside a cell ends it there, too. */
export function align(rows: string[][]): string {
  const lines = rows.flatMap((cells) => cells.join('\t').split('\n')).map((line) => line.split('\t'));
  const columns = lines.reduce((most, cells) => Math.max(most, cells.length), 0);
  for (let column = 0; column < columns - 1; column++) {
    // A column is as wide as the run of lines that have it, and never narrower than it was above.
    let width = MIN_WIDTH;
    for (let start = 0, end = 0; start < lines.length; start = ++end) {
      while ((lines[end]?.length ?? 0) > column + 1) end++;
      const run = lines.slice(start, end);
      for (const cells of run) width = Math.max(width, widthOf(cells[column]) + PADDING);
      for (const cells of run) cells[column] += ' '.repeat(width - widthOf(cells[column]));
    }
  }
  return lines.map((cells) => `${cells.join('')}\n`).join('');
}

/** kubectl keeps a cell from moving the terminal's cursor. */
export function escapeTerminal(text: string): string {
  return text.replaceAll('\x1b', '^[').replaceAll('\r', '\\r');
}

function widthOf(cell = ''): number {
  return /[\ud800-\udbff]/.test(cell) ? [...cell].length : cell.length;
}
