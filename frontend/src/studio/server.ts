/** What the studio's page and the store say to each other. */

export interface Problem {
  line: number;
  field: string;
  message: string;
}

export interface Findings {
  title: string;
  problems: Problem[];
  diagram: string | null; // HTML; null while there are problems
  has_closed_prompts: boolean;
}

export interface Stored {
  text: string;
  revision: number;
}

export interface Vocabulary {
  kinds: Record<string, string[]>; // each kind of step, with its keys
  categories: string[];
  licences: string[];
}

export interface Opening extends Stored {
  findings: Findings;
  vocabulary: Vocabulary;
  max_bytes: number;
  urls: Record<"save" | "set_aside" | "dry_run" | "test_run" | "schema", string>;
}

const TIMEOUT_MS = 30_000;

/** The request may or may not have arrived, and the same one may work later. */
export class Unanswered extends Error {}

/** The store said no, and would again. */
export class Refused extends Error {}

export class Clash extends Error {
  constructor(readonly stored: Stored) {
    super("This draft was changed in another tab or window.");
  }
}

export async function post<Answer>(url: string, body: Record<string, string> | FormData): Promise<Answer> {
  const lost = (): never => {
    throw new Unanswered("The store cannot be reached.");
  };
  const response = await fetch(url, {
    method: "POST",
    body: body instanceof FormData ? body : new URLSearchParams(body), // FormData would turn each LF into CRLF
    headers: { "X-CSRFToken": csrfToken() },
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(lost);
  if (response.status === 429) throw new Unanswered("The store is busy for a moment.");
  if (response.headers.get("Content-Type") === "application/json") {
    const answer = await response.json().catch(lost);
    if (response.ok) return answer;
    throw answer.stored ? new Clash(answer.stored) : new Refused(answer.error);
  }
  if (response.type === "opaqueredirect" || response.status === 403) {
    throw new Unanswered("You are signed out. Sign in again in another tab.");
  }
  if (response.status === 404) throw new Refused("This draft has been deleted, or is another account's. Download your text to keep it.");
  if (response.status < 500) throw new Refused(`The store refused the request (HTTP ${response.status}).`);
  throw new Unanswered("The store had a fault.");
}

/** From the cookie, since signing in again changes it. */
function csrfToken(): string {
  return /(?:^|; )agentstore_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}
