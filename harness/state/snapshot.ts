/** What a snapshot says of itself, under the `seatrial` key of its List. */
export interface SnapshotHeader {
  version: 1;
  context: string;
  takenAt: string;
  /** By `typeName`. A type that is listed here and has no items had none in the cluster. */
  types: string[];
  /**
   * Every type beyond Kubernetes' own that the cluster served, with its singular and short names: CRDs do not show
   * those of an aggregated API server. Absent if discovery was incomplete.
   */
  served?: Record<string, string[]>;
}

export const HEADER_KEY = 'seatrial';

/** Set to `"true"` on an object whose secret values were left out. */
export const REDACTED_ANNOTATION = 'seatrial.dev/redacted';
export const REDACTED_TEXT = 'REDACTED';
/** What stands under each key of a redacted Secret's `data`. */
export const REDACTED_VALUE = btoa(REDACTED_TEXT);
