// Repeats a poll while the page is visible, never two at once.

const POLL_INTERVAL_MS = 1000;

/**
 * @param {() => Promise<boolean>} poll says whether to go on
 * @returns {() => void} starts polling, also after a poll has stopped it
 */
export function poller(poll) {
  let wanted = false;
  let looping = false;

  async function loop() {
    if (looping) {
      return;
    }
    looping = true;
    while (wanted && !document.hidden) {
      const interval = new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
      wanted = await poll();
      if (wanted) {
        await interval;
      }
    }
    looping = false;
  }

  document.addEventListener("visibilitychange", loop);
  return () => {
    wanted = true;
    loop();
  };
}
