/** Finds what the team format's JSON Schema allows at a place in a file. */
import { type Document, isSeq } from "yaml";
import { keysAt, type Path } from "./document";

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  then?: Schema;
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  patternProperties?: Record<string, Schema>;
  items?: Schema;
}

/** Of several shapes, such as the kinds of step, only those that have all the keys already typed. */
export function allowedAt(root: Schema, document: Document, path: Path, typing: string): Schema[] {
  let schemas = shapes(root, root);
  for (let depth = 0; ; depth++) {
    const here = path.slice(0, depth);
    const keys = keysAt(document, here).filter((key) => key !== typing);
    const fitting = schemas.filter(({ properties }) => properties && keys.every((key) => Object.hasOwn(properties, key)));
    if (keys.length && fitting.length) schemas = fitting;
    if (depth === path.length) return schemas;
    const part = path[depth]!;
    const inner = schemas.flatMap((schema) => (isSeq(document.getIn(here, true)) ? [schema.items] : valuesOf(schema, `${part}`)));
    schemas = [...new Set(inner.flatMap((schema) => (typeof schema === "object" ? shapes(root, schema) : [])))];
  }
}

/** A schema, and all that it refers to or offers a choice of. */
export function shapes(root: Schema, schema: Schema): Schema[] {
  const found = new Set([schema]);
  for (const { $ref, anyOf = [], oneOf = [], allOf = [], then } of found) {
    for (const more of [$ref && root.$defs?.[$ref.split("/").at(-1)!], then, ...anyOf, ...oneOf, ...allOf]) {
      if (more) found.add(more);
    }
  }
  return [...found];
}

function valuesOf(schema: Schema, key: string): (Schema | boolean | undefined)[] {
  if (schema.properties && Object.hasOwn(schema.properties, key)) return [schema.properties[key]];
  return [schema.additionalProperties, ...Object.values(schema.patternProperties ?? {})];
}
