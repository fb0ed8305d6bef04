/** Where the store is: `delayMs` is added to each round trip to it, and `flushMs` to each flush. */
export const SETTINGS = [
  { name: "cloud", title: "The store 1 ms away, with flushes 2 ms longer", delayMs: 1, flushMs: 2 },
  { name: "network", title: "The store 1 ms away", delayMs: 1, flushMs: 0 },
  { name: "loopback", title: "The store on loopback", delayMs: 0, flushMs: 0 },
];
