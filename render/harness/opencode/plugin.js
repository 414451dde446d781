// The OpenCode plugin. OpenCode calls every export, so there is only one.
import { config, finish, findModel, location } from "../adapter/shim.js"
import { configure } from "./config.js"
import { Hooks } from "./hooks.js"
import { outer } from "./process.js"

/** @type {Map<string, Hooks>} by directory. OpenCode starts a plugin anew at each reload, and conversations outlast that. */
const projects = new Map()

const efforts = ["none", "minimal", "low", "medium", "high", "xhigh", "max"]

/**
 * Gives a message its subagent's model, and the effort that was asked for or the
 * nearest that the model has.
 * @param {any} client
 * @param {any} message
 * @param {string | undefined} wanted a subagent's model
 */
async function chooseModel(client, message, wanted) {
  const effort = process.env.AGENTPACK_EFFORT
  if (!wanted && (!effort || message.model.variant)) return
  /** @type {any[]} */
  const providers = (await client.config.providers()).data?.providers ?? []
  const models = providers.flatMap((p) => Object.entries(p.models).map(([id, m]) => ({ provider: p.id, id, variants: m.variants })))
  const other = wanted && findModel(wanted, { provider: message.model.providerID, id: message.model.modelID }, models)
  if (other) message.model = { providerID: other.provider, modelID: other.id }
  if (!effort || message.model.variant) return
  const variants = models.find((m) => m.provider === message.model.providerID && m.id === message.model.modelID)?.variants ?? {}
  const distance = (/** @type {string} */ level) => Math.abs(efforts.indexOf(level) - efforts.indexOf(effort))
  const near = efforts.includes(effort) ? efforts.toSorted((a, b) => distance(a) - distance(b)) : [effort]
  message.model.variant = near.find((level) => level in variants)
}

/** @param {{client: any, directory: string}} input */
export default async function plugin({ client, directory }) {
  const hooks = projects.get(directory) ?? new Hooks(client, directory)
  projects.set(directory, hooks)
  /** @type {any} */
  let settings = {}
  /** @type {Record<string, (input: any, output: any) => unknown>} */
  const handlers = {
    config(c) {
      configure((settings = c))
      hooks.servers = Object.keys(c.mcp).map((name) => name.replace(/[^\w-]/g, "_"))
    },
    "shell.env": (_, { env }) => Object.assign(env, outer),
    "experimental.chat.system.transform"(_, { system }) {
      if (location) system[0] += "\n" + location
    },
    "command.execute.before"({ sessionID, command, arguments: args }, { parts }) {
      hooks.typed(sessionID, `/${command} ${args}`.trim())
      for (const part of parts) if (part.type === "text") part.text = finish(part.text)
    },
    async "chat.message"(_, { message, parts }) {
      const agent = settings.agent?.[message.agent]?.model ? undefined : config.agents[message.agent]
      await chooseModel(client, message, agent?.model)
      await hooks.prompt(message, parts)
    },
    "tool.execute.before"(call, { args }) {
      if (call.tool === "task") args.subagent_type = config.aliases["agent " + args.subagent_type] ?? args.subagent_type
      if (call.tool === "skill") args.name = config.aliases["skill " + args.name] ?? args.name
      return hooks.before(call, args)
    },
    "tool.execute.after"(call, result) {
      if (call.tool === "skill") result.output = finish(result.output)
      return hooks.after(call, result)
    },
    "experimental.chat.messages.transform": (_, { messages }) => hooks.request(messages),
    "experimental.text.complete": ({ sessionID }, { text }) => hooks.said(sessionID, text),
    "experimental.session.compacting": ({ sessionID }, { context }) => hooks.compacting(sessionID, context),
    event: ({ event }) => hooks.observe(event.type, event.properties),
    dispose: () => hooks.end(),
  }
  return handlers
}
