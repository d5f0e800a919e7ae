// A clock that jumps to the next short timer as soon as the page has nothing else to do. The page's own scripts and
// Python both read it, so timers keep their order and cost no time. Frames and the network still take real time, and
// a test that waits for those sets `clock.jumps` to false, or counts its open requests in `clock.requests`.

(() => {
  const LONGEST_JUMP_MS = 3000;
  const real = {
    set: setTimeout.bind(window),
    clear: clearTimeout.bind(window),
    now: performance.now.bind(performance),
  };
  const timers = new Map();
  // A read of a page that has just loaded would wait for it to settle.
  let [now, readAt, lastId] = [real.now() + LONGEST_JUMP_MS, real.now(), 1e9];
  const clock = (window.clock = { jumps: true, requests: 0 });

  performance.now = () => {
    const before = readAt;
    readAt = real.now();
    return (now += clock.jumps ? 0.001 : readAt - before);
  };

  function fireNext() {
    const [next] = [...timers].sort(([, one], [, other]) => one.due - other.due);
    if (!next) return;
    if (clock.requests > 0) return void real.set(fireNext, 1);
    const [id, { due, work }] = next;
    timers.delete(id);
    now = Math.max(now, due);
    work();
  }

  window.setTimeout = (work, delay = 0, ...values) => {
    if (!clock.jumps || delay > LONGEST_JUMP_MS) return real.set(work, delay, ...values);
    timers.set(++lastId, { due: now + delay, work: () => work(...values) });
    scheduler.postTask(fireNext, { priority: "background" });
    return lastId;
  };
  window.clearTimeout = (id) => timers.delete(id) || real.clear(id);
})();
