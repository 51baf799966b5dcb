/**
 * For a test of a time limit that needs some work to be done before the limit strikes. Runs with a limit in seconds, and
 * doubles it until `isFarEnough` says that the work was done, so that the test holds on a machine of any speed.
 */
export async function withEnoughTime(run, isFarEnough) {
  for (let seconds = 0.5; seconds <= 64; seconds *= 2) {
    const result = await run(seconds);
    if (isFarEnough(result)) return result;
  }
  throw new Error('the work was not done under any time limit');
}
