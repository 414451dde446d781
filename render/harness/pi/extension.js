// The pi extension. It runs in the user's pi, and again in each subagent's.
import { readFileSync } from "node:fs"
import { config, dir, finish, location, preamble } from "../adapter/shim.js"
import { asSubagent, offerAgents } from "./agents.js"
import { registerHooks } from "./hooks.js"
import { Servers } from "./servers.js"

/**
 * Takes the hidden skills out of the list in pi's system prompt. pi 0.73 has no
 * setting that would, short of turning off the user's own skills too.
 * @param {string} prompt
 */
function withoutHidden(prompt) {
  /** @type {Record<string, string>} */
  const entities = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" }
  return prompt.replace(/^ *<skill>\n[^]*?<location>([^<]*)<\/location>\n *<\/skill>\n/gm, (entry, file) =>
    config.hidden?.includes(file.replace(/&(\w+);/g, (/** @type {string} */ _, /** @type {string} */ name) => entities[name])) ? "" : entry,
  )
}

/** @param {any[]} content */
const finishAll = (content) => content.map((part) => (part.type === "text" ? { ...part, text: finish(part.text) } : part))

/** @param {any} pi */
export default function extension(pi) {
  const parent = asSubagent()
  const servers = new Servers(pi, parent?.link)
  const instructions = [parent && finish(config.agents[parent.agent].prompt), (preamble ? readFileSync(preamble, "utf8") : "") + location]

  pi.on("session_start", (/** @type {unknown} */ _, /** @type {any} */ ctx) => {
    servers.start(ctx)
    if (!parent) offerAgents(pi, servers)
  })
  // Servers connect while the user types.
  pi.on("input", () => servers.ready)
  pi.on("before_agent_start", (/** @type {any} */ { systemPrompt }) => ({
    systemPrompt: [withoutHidden(systemPrompt), ...instructions, ...servers.instructions()].filter(Boolean).join("\n\n"),
  }))

  // Commands and skills reach the model as a user message, or through the read tool.
  pi.on("context", (/** @type {{messages: any[]}} */ { messages }) => ({
    messages: messages.map((m) => (m.role === "user" && Array.isArray(m.content) ? { ...m, content: finishAll(m.content) } : m)),
  }))
  pi.on("tool_result", (/** @type {any} */ { toolName, input, content }) =>
    toolName === "read" && input.path.startsWith(dir) && input.path.endsWith("/SKILL.md") ? { content: finishAll(content) } : undefined,
  )

  registerHooks(pi, parent)
  pi.on("session_shutdown", () => servers.stop())
}
