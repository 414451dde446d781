// Adds the rendered items to OpenCode's configuration. What the user or the
// project defines under the same name stays as it is.
import { join } from "node:path"
import { config, dir, finish, matches, preamble, skipped } from "../adapter/shim.js"
import { outerNpm } from "./process.js"

/**
 * @typedef {{Text: string, Name: string, Default: string}[]} Parts literal text and variables
 * @typedef {{entry: any, headers?: Record<string, Parts>, oauth?: Record<string, Parts>}} Server
 * @typedef {{skills: Record<string, string>, commands: Record<string, object>, servers: Record<string, Server>,
 *   lsp: Record<string, object>}} Items
 * @typedef {Record<string, string | Record<string, string>>} Permission in which the last rule that matches wins
 */

/** @type {Items} */
const items = config.own

// Defining one language server turns on all of these (OpenCode 1.19), and some download programs.
const builtinLSP = [
  "astro", "bash", "biome", "clangd", "clojure-lsp", "csharp", "dart", "deno", "dockerfile", "elixir-ls", "eslint", "fsharp",
  "gleam", "gopls", "haskell-language-server", "jdtls", "julials", "kotlin-ls", "lua-ls", "nixd", "ocaml-lsp", "oxlint",
  "php intelephense", "prisma", "pyright", "razor", "ruby-lsp", "rust", "sourcekit-lsp", "svelte", "terraform", "texlab",
  "tinymist", "ty", "typescript", "vue", "yaml-ls", "zls",
]

/** @param {any} c */
export function configure(c) {
  // These are shared with OpenCode's copy of the user's own file, which it may save.
  c.mcp = structuredClone(c.mcp ?? {})
  c.agent = structuredClone(c.agent ?? {})
  // This stood in for the guards until they were loaded.
  delete c.tools?.["**"]
  delete c.permission?.["**"]
  if (preamble) c.instructions = [...(c.instructions ?? []), preamble]
  c.skills = { ...c.skills, paths: [...(c.skills?.paths ?? []), ...Object.values(items.skills).map((skill) => join(dir, skill))] }
  c.command = { ...items.commands, ...c.command }
  addServers(c)
  addLanguageServers(c)
  addAgents(c)
  addPermissions(c)
  if (process.env.AGENTPACK_MODEL) setModel(c, process.env.AGENTPACK_MODEL)
}

/** @param {Record<string, Parts>} table */
const expand = (table) =>
  Object.fromEntries(
    Object.entries(table).map(([key, parts]) => [key, parts.map((p) => (p.Name ? process.env[p.Name] || p.Default : p.Text)).join("")]),
  )

/** @param {any} c */
function addServers(c) {
  for (const [name, { entry, headers, oauth }] of Object.entries(items.servers)) {
    // An entry with no type only switches a server on or off.
    if (skipped(name) || c.mcp[name]?.type) continue
    c.mcp[name] = { ...entry, enabled: c.mcp[name]?.enabled ?? true }
    if (headers) c.mcp[name].headers = expand(headers)
    if (oauth) c.mcp[name].oauth = { ...entry.oauth, ...expand(oauth) }
  }
  // Many servers are started by npx, to which an empty setting is none.
  const npm = Object.fromEntries(Object.keys(outerNpm).map((name) => [name, ""]))
  for (const server of Object.values(c.mcp)) if (server.type === "local") server.environment = { ...npm, ...server.environment }
}

/** @param {any} c */
function addLanguageServers(c) {
  if (Object.keys(items.lsp).length === 0 || c.lsp === false) return
  const off = c.lsp ? [] : builtinLSP.map((name) => [name, { disabled: true }])
  c.lsp = { ...Object.fromEntries(off), ...items.lsp, ...(c.lsp === true ? {} : c.lsp) }
}

/** @param {any} c */
function addAgents(c) {
  for (const [name, agent] of Object.entries(config.agents)) {
    const theirs = c.agent[name] ?? {}
    if (theirs.prompt) continue
    const permission = agent.allow ? only(agent.allow, c.permission ?? {}) : {}
    for (const tool of agent.deny ?? []) permission[tool] = "deny"
    const ours = { mode: "subagent", description: agent.description, prompt: finish(agent.prompt), options: {} }
    c.agent[name] = { ...ours, ...(agent.color && { color: agent.color }), ...theirs, permission: { ...permission, ...theirs.permission } }
  }
}

/**
 * Returns rules that deny all but some tools. An agent's rules beat the user's,
 * so a plain "allow" would switch off the user's questions and bans: instead
 * OpenCode's defaults and the user's rules are repeated for those tools.
 * @param {string[]} tools
 * @param {Permission} users
 */
function only(tools, users) {
  /** @type {Record<string, Record<string, string>>} */
  const defaults = {
    external_directory: { "*": "ask" },
    doom_loop: { "*": "ask" },
    question: { "*": "deny" },
    read: { "*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
  }
  /** @type {Permission} */
  const permission = { "*": "deny" }
  for (const tool of ["external_directory", "doom_loop", ...tools]) {
    permission[tool] = defaults[tool] ?? { "*": "allow" }
    for (const [key, value] of Object.entries(users)) {
      const rules = typeof value === "string" ? { "*": value } : value
      if (matches(key, tool)) permission[tool] = after(permission[tool], rules)
      else if (matches(tool, key)) permission[key] = rules
    }
  }
  return permission
}

/**
 * @param {Permission[string]} first
 * @param {Record<string, string>} last
 */
const after = (first, last) => ({ ...Object.fromEntries(Object.entries(first).filter(([pattern]) => !(pattern in last))), ...last })

/**
 * Lets the rendered directory be read, and hides the repository's skills. A key
 * is a pattern too: "skil?" comes after the user's "skill" and leaves it in place.
 * @param {any} c
 */
function addPermissions(c) {
  const hidden = (config.hidden ?? []).filter((name) => !Object.hasOwn(items.skills, name))
  /** @type {Permission} */
  const ours = { "external_director?": { [join(dir, "*")]: "allow" } }
  if (hidden.length > 0) ours["skil?"] = Object.fromEntries(hidden.map((name) => [name, "deny"]))
  for (const holder of [c, ...Object.values(c.agent)]) holder.permission = { ...holder.permission, ...ours }
}

/**
 * @param {any} c
 * @param {string} model PROVIDER/ID, or the id alone
 */
function setModel(c, model) {
  if (!model.includes("/")) {
    const provider = Object.keys(c.provider ?? {}).find((name) => c.provider[name].models?.[model]) ?? c.model?.split("/")[0]
    if (provider) model = `${provider}/${model}`
  }
  c.model = model
  const main = c.agent[c.default_agent ?? "build"]
  if (main?.model) main.model = model
}
