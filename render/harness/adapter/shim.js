// What the adapters share: their configuration, and the call to `agentpack hook-exec`.
import { spawn, spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"

/**
 * @typedef {{command: string, guard?: boolean, needs?: string[]}} Event
 * @typedef {{description: string, prompt: string, model?: string, color?: string, allow?: string[], deny?: string[]}} Agent
 * @typedef {{events: Record<string, Event>, location?: string, agents: Record<string, Agent>,
 *   aliases: Record<string, string>, hidden?: string[], own: any}} Config
 * @typedef {{decision?: "ask" | "deny", reason?: string, input?: Record<string, unknown>, context?: string,
 *   message?: string, halt?: boolean}} Answer
 */

/** The rendered directory. */
export const dir = process.env.AGENTPACK_DIR ?? ""

/** @param {string} file */
const read = (file) => JSON.parse(readFileSync(file, "utf8"))

/** @returns {Config} */
function load() {
  const rendered = read(join(dir, "adapter/config.json"))
  const file = process.env.AGENTPACK_STATE && join(process.env.AGENTPACK_STATE, "adapter.json")
  if (!file || !existsSync(file)) return rendered
  const { events, hidden } = read(file)
  return { ...rendered, events: { ...rendered.events, ...events }, hidden }
}

export const config = load()

/** The preamble's file, if there is a preamble. */
export const preamble = process.env.AGENTPACK_PREAMBLE

/** The line that ends the preamble. A prepared one has it already. */
export const location =
  config.location && (!preamble || preamble === join(dir, "preamble.md")) ? config.location.replace("%s", () => dir) : ""

/**
 * Finishes delivered text. The model pastes paths into commands, so one that a
 * shell would act on stays a variable.
 * @param {string} text
 */
export function finish(text) {
  text = text.replaceAll("$\u2060", "$")
  return /[$`"'\\\n;&|<>()]/.test(dir) ? text : text.replaceAll("${AGENTPACK_DIR}", dir)
}

/** @param {string} server */
export const skipped = (server) => (process.env.AGENTPACK_SKIP ?? "").includes(` ${server} `)

/**
 * @param {string} pattern with * for any text and ? for any character
 * @param {string} name
 */
export const matches = (pattern, name) =>
  new RegExp("^" + pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".") + "$").test(name)

/**
 * Finds the model that a subagent asks for: by PROVIDER/ID, or else among the
 * models of the conversation's provider, so that no other account is billed.
 * An alias such as "sonnet" means the newest that has it in its id.
 * @template {{provider: string, id: string}} Model
 * @param {string} wanted
 * @param {{provider: string, id: string}} current
 * @param {Model[]} models
 * @returns {Model | undefined} nothing to stay on the current one
 */
export function findModel(wanted, current, models) {
  const own = models.filter((m) => m.provider === current.provider)
  const exact = own.find((m) => m.id === wanted) ?? models.find((m) => `${m.provider}/${m.id}` === wanted)
  if (exact || current.id.includes(wanted)) return exact
  const version = (/** @type {Model} */ m) => m.id.replace(/\d{8}.*/, "").match(/\d+/g)?.join(".") ?? ""
  return own
    .filter((m) => m.id.includes(wanted))
    .sort((a, b) => version(b).localeCompare(version(a), "en", { numeric: true }) || a.id.length - b.id.length)[0]
}

/**
 * All that an answer tells the model after the fact.
 * @param {Answer} answer
 */
export const feedback = (answer) => [answer.decision && answer.reason, answer.context].filter(Boolean).join("\n\n")

/**
 * Why a call may not go ahead, if it may not.
 * @param {Answer} answer
 */
export const refusal = (answer) => (answer.decision || answer.halt ? feedback({ ...answer, decision: "deny" }) || "A hook blocked this." : "")

/**
 * Replaces a call's arguments in place, which is the only way that harnesses see.
 * @param {Record<string, unknown>} args
 * @param {Answer} answer
 */
export function rewrite(args, { input }) {
  if (!input) return
  for (const key of Object.keys(args)) delete args[key]
  Object.assign(args, input)
}

/** @param {string} event */
export function handled(event) {
  const entry = config.events[event]
  return Boolean(entry && (!entry.needs || entry.needs.some((name) => process.env[name])))
}

/**
 * @param {string} event
 * @param {{status: number | null, stdout: string, stderr: string}} result
 * @returns {Answer}
 */
function answerOf(event, { status, stdout, stderr }) {
  try {
    if (status === 0) return JSON.parse(stdout.trim() || "{}") ?? {}
  } catch {
    // It is not hook-exec that answered.
  }
  const reason = stderr.trim() || `agentpack hook-exec failed, so the ${event} hooks could not run`
  return config.events[event].guard ? { decision: "deny", reason } : { message: reason }
}

/**
 * Runs an event's handlers. It never rejects.
 * @param {string} event
 * @param {object} payload with Claude Code's keys and the harness's own tool names
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Promise<Answer>}
 */
export async function fire(event, payload, env) {
  if (!handled(event)) return {}
  const result = await new Promise((done) => {
    const child = spawn("/bin/sh", ["-c", config.events[event].command], { env })
    const output = { stdout: "", stderr: "" }
    child.on("error", (error) => done({ status: null, stdout: "", stderr: error.message }))
    child.on("close", (status) => done({ status, ...output }))
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text))
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload)) // its status tells
  }).catch((error) => ({ status: null, stdout: "", stderr: String(error) }))
  return answerOf(event, result)
}

/**
 * Is fire for the moment before a harness exits, when it waits for nothing else.
 * @param {string} event
 * @param {object} payload
 * @returns {Answer}
 */
export function fireNow(event, payload) {
  if (!handled(event)) return {}
  const options = { input: JSON.stringify(payload), maxBuffer: Infinity }
  const { status, stdout, stderr } = spawnSync("/bin/sh", ["-c", config.events[event].command], options)
  return answerOf(event, { status, stdout: String(stdout ?? ""), stderr: String(stderr ?? "") })
}
