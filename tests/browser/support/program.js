// Finds a browser that is installed.
import { existsSync } from "node:fs";
import path from "node:path";

/** The path of the program that an environment variable names, or else of the usual one. */
export function findProgram(variable, usual) {
  const name = process.env[variable] ?? usual;
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.resolve(folder, name)).find(existsSync);
  if (!found) throw new Error(`${name} is not on PATH: install it, or set ${variable}`);
  return found;
}
