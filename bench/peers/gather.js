/**
 * Wraps `store(events)` so that at most `calls` of it run at a time. Requests that arrive meanwhile
 * wait, and go into the next call together.
 */
export function gathering(store, calls) {
  let waiting = [];
  let running = 0;

  async function drain() {
    running++;
    while (waiting.length > 0) {
      const requests = waiting;
      waiting = [];
      const stored = store(requests.flatMap(({ events }) => events));
      for (const { resolve } of requests) {
        resolve(stored);
      }
      await Promise.allSettled([stored]);
    }
    running--;
  }

  return (events) =>
    new Promise((resolve) => {
      waiting.push({ events, resolve });
      if (running < calls) {
        void drain();
      }
    });
}
