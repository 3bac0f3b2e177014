/** A step's key is its place in one run, such as `code[2]/write@3/fix`: items in brackets, and rounds after `@`. A question may add `:topic`. */

/** The ids of the step and of those that hold it, outermost first. */
export function idsOf(key: string): string[] {
  return key.split("/").map((part) => part.replace(/[[@:].*/, ""));
}

export function isWithin(key: string, outer: string): boolean {
  return key === outer || (key.startsWith(outer) && "/[@:".includes(key.charAt(outer.length)));
}

/** The key that the step started under, for work that it did in a later round. */
export function startOf(key: string): string {
  return key.replace(/@\d+$/, "");
}

/** The platform's own checks have keys that no step can have. */
export function isPlatforms(key: string): boolean {
  return key.startsWith(":");
}
