// Gathers the licences of what is in the binary and in the playground's engine.
// `node notices/write.js` rewrites the two files, and with `--check` fails if either is out of date.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

const HERE = import.meta.dirname;
const IS_NOTICE = /^(licen[cs]e|copying|notice)([-.][\w.-]+)?$/i;
const VENDOR = path.join(HERE, "../static/js/vendor");
const WASM = "wasm32-unknown-unknown";
const OUTPUTS = {
  "binary.txt": {
    subject: "The stepmark program",
    targets: ["x86_64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-pc-windows-msvc", WASM],
    scripts: readdirSync(VENDOR).sort(),
  },
  "playground.txt": { subject: "The playground's engine", targets: [WASM], scripts: [] },
};

/**
 * @typedef {{ name: string, version: string, license: string, authors: string[], manifest_path: string }} Crate
 */

/** @param {string[]} words */
function cargo(...words) {
  const options = { cwd: HERE, encoding: /** @type {const} */ ("utf8"), maxBuffer: 1 << 26 };
  return execFileSync("cargo", [...words, "--locked"], options);
}

/**
 * The crates whose code ends up in a build for these targets, Stepmark's own included.
 * @param {Crate[]} known
 * @param {string[]} targets
 */
function linked(known, targets) {
  const flags = ["--workspace", ...targets.flatMap((target) => ["--target", target])];
  const tree = cargo("tree", "--edges", "normal,no-proc-macro", "--prefix", "none", ...flags);
  const names = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  return known.filter((crate) => names.has(`${crate.name} v${crate.version}`));
}

/**
 * Also those of fonts and C libraries that a crate brings along. Where a crate offers the choice
 * of MIT or another licence, the MIT text is the one that counts.
 * @param {Crate} crate
 */
function texts(crate) {
  const folder = path.dirname(crate.manifest_path);
  const recursive = crate.name !== "stepmark";
  const all = readdirSync(folder, { recursive, encoding: "utf8" }).sort();
  const files = all.filter((file) => IS_NOTICE.test(path.basename(file)) && !file.endsWith(".rs"));
  const hasMit = files.some((file) => /mit/i.test(file));
  const read = (/** @type {string} */ file) =>
    readFileSync(path.join(folder, file), "utf8").replaceAll("\r", "").trim();
  return files.filter((file) => !(hasMit && /apache/i.test(file))).map(read);
}

/**
 * A script that is not ours opens with its licence, so that each site has that too.
 * @param {string} script
 */
function licenceOf(script) {
  const opening = /^\/\*!([^]+?)\*\//.exec(readFileSync(path.join(VENDOR, script), "utf8"));
  if (!opening) throw new Error(`${script} does not open with its licence`);
  return opening[1].trim();
}

/**
 * @param {string} subject
 * @param {Crate[]} crates
 * @param {string[]} scripts
 */
function notices(subject, crates, scripts) {
  /** @type {Map<string, string[]>} */
  const users = new Map();
  for (const crate of crates) {
    const own = texts(crate);
    const standard = `The standard text of ${crate.license}. Copyright the authors of each crate.`;
    for (const text of own.length ? own : [standard]) {
      users.set(text, [...(users.get(text) ?? []), crate.name]);
    }
  }
  for (const script of scripts) {
    const text = licenceOf(script);
    users.set(text, [...(users.get(text) ?? []), `js/vendor/${script}`]);
  }
  const rule = "=".repeat(79);
  return [
    `${subject} has these Rust crates in it, and Rust's standard library (MIT).`,
    "The source of each library, those under the Mozilla Public License included, is",
    "unchanged and at https://docs.rs/crate/NAME/VERSION/source/.\n",
    ...crates.map((crate) => `${crate.name} ${crate.version}: ${crate.license}`),
    ...[...users].map(([text, names]) => `\n${rule}\n${names.join(", ")}\n${rule}\n\n${text}`),
    "",
  ].join("\n");
}

const { packages } = JSON.parse(cargo("metadata", "--format-version", "1"));
for (const [name, { subject, targets, scripts }] of Object.entries(OUTPUTS)) {
  const [file, text] = [
    path.join(HERE, name),
    notices(subject, linked(packages, targets), scripts),
  ];
  if (!process.argv.includes("--check")) {
    writeFileSync(file, text);
  } else if (readFileSync(file, "utf8") !== text) {
    throw new Error(`notices/${name} is out of date: run \`node notices/write.js\``);
  }
}
