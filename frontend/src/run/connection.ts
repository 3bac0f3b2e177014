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

/** Delivers the events of a shared run, which has ended. Reloads if the link has been revoked meanwhile. */
export async function replay(address: string, onEvent: (event: RunEvent) => void, onLink: (isUp: boolean) => void): Promise<void> {
  for (let next: string | null = address; next; ) {
    const response: Response | undefined = await fetch(next).catch(() => undefined);
    if (response?.status === 404) return location.reload();
    onLink(Boolean(response?.ok));
    if (response?.ok) {
      const page: { results: RunEvent[]; next: string | null } = await response.json();
      page.results.forEach(onEvent);
      next = page.next;
    } else {
      await new Promise((resume) => setTimeout(resume, LONGEST_RETRY_MS));
    }
  }
}
