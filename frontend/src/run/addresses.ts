/** The other pages of this run. A replay has no address for forking. */
export class Addresses {
  constructor(
    private readonly run: string,
    private readonly forking: string | undefined,
  ) {}

  file(path: string, seq?: number): string {
    return `${this.run}/files/${path.split("/").map(encodeURIComponent).join("/")}${seq ? `?at=${seq}` : ""}`;
  }

  screenshot(seq: number): string {
    return `${this.run}/screenshots/${seq}`;
  }

  fork(step: string): string | undefined {
    return this.forking && `${this.forking}?step=${encodeURIComponent(step)}`;
  }
}
