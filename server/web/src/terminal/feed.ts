/** About as much as the server keeps, and as xterm parses in a moment. */
const MAX_WAITING_BYTES = 512 << 10;
/** Ends an escape sequence whose rest was dropped. */
const CANCEL = Uint8Array.of(0x18);

interface Screen {
  write(output: Uint8Array, onParsed: () => void): void;
  reset(): void;
}

/**
 * Hands a terminal's output to xterm a piece at a time. A WebSocket cannot be paused, so in a flood the oldest output
 * is skipped: the screen stays near the present, and Ctrl-C shows at once.
 */
export function createFeed(screen: Screen, onLive: () => void) {
  let waiting: Uint8Array[] = [];
  let waitingBytes = 0;
  let [isParsing, mustReset, hasSkipped] = [false, false, false];
  /** How many of the waiting pieces are scrollback. All of them, until the server says that it has ended. */
  let replayed = Infinity;
  let isLive = false;

  function take() {
    const piece = waiting.shift();
    waitingBytes -= piece?.length ?? 0;
    if (piece) replayed--;
    return piece;
  }

  function pump() {
    if (isParsing) return;
    if (mustReset) screen.reset();
    if (!isLive && replayed <= 0) {
      isLive = true;
      onLive();
    }
    const piece = hasSkipped ? CANCEL : take();
    mustReset = hasSkipped = false;
    if (!piece) return;
    isParsing = true;
    screen.write(piece, () => {
      isParsing = false;
      pump();
    });
  }

  return {
    /** False until all scrollback has been parsed. Whatever xterm says before then may answer an old query. */
    isLive: () => isLive,
    /** A new connection starts with the scrollback. */
    restart() {
      [waiting, waitingBytes, replayed] = [[], 0, Infinity];
      [isLive, mustReset, hasSkipped] = [false, true, false];
      pump();
    },
    push(output: Uint8Array) {
      waiting.push(output);
      waitingBytes += output.length;
      while (waitingBytes > MAX_WAITING_BYTES) hasSkipped = Boolean(take());
      pump();
    },
    endOfScrollback() {
      replayed = waiting.length;
      pump();
    },
  };
}
