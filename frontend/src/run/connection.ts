import type { RunEvent } from "./events";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

/** Delivers each event of a run once and in order, reconnecting from the last one seen until the run has ended. */
export function follow(runId: string, onEvent: (event: RunEvent) => void, onLink: (isUp: boolean) => void): void {
  let lastSeq = 0;
  let hasEnded = false;
  let retryMs = FIRST_RETRY_MS;

  function connect(): void {
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const socket = new WebSocket(`${scheme}://${location.host}/ws/runs/${runId}?after=${lastSeq}`);
    socket.onopen = () => onLink(true);
    socket.onmessage = (message: MessageEvent<string>) => {
      const event: RunEvent = JSON.parse(message.data);
      retryMs = FIRST_RETRY_MS;
      lastSeq = event.seq;
      hasEnded = event.type === "run.ended";
      onEvent(event);
    };
    socket.onclose = () => {
      if (hasEnded) return;
      onLink(false);
      setTimeout(connect, retryMs);
      retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    };
  }
  connect();
}
