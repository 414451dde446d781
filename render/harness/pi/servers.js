// Offers the tools of MCP servers, which `agentpack mcp-tools` talks to.
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"
import { config, skipped } from "../adapter/shim.js"
import { tell } from "./hooks.js"

/**
 * @typedef {{name: string, description: string, parameters: object}} Tool
 * @typedef {{server: string, tools?: Tool[], instructions?: string, error?: string}} Listing
 * @typedef {{id: string, tool?: string, input?: object}} Request with no tool it cancels that call
 * @typedef {{id: string, content?: any[], error?: string}} Result
 * @typedef {{send(request: Request): void, listen(hear: (message: Listing | Result) => void): void, close(): void}} Link
 */

/**
 * Starts the bridge.
 * @param {string[]} names
 * @param {(error: string) => void} ended
 * @returns {Link}
 */
function bridge(names, ended) {
  // In a group of its own, Ctrl-C in a terminal editor does not reach it. It ends with its input.
  const child = spawn(process.env.AGENTPACK_BIN ?? "agentpack", ["mcp-tools", ...names], { stdio: ["pipe", "pipe", "ignore"], detached: true })
  child.on("error", (error) => ended(error.message))
  child.on("close", () => ended("agentpack mcp-tools has ended"))
  child.stdin.on("error", () => {}) // "close" tells
  return {
    send: (request) => child.stdin.write(JSON.stringify(request) + "\n"),
    listen: (hear) => createInterface({ input: child.stdout }).on("line", (line) => hear(JSON.parse(line))),
    close: () => child.stdin.end(),
  }
}

export class Servers {
  /** @type {Promise<void> | undefined} settles when each server has answered or failed */
  ready
  /** @type {Map<string, Listing>} */
  listings = new Map()
  /** @type {Map<string, (result: Result) => void>} */
  #waiting = new Map()
  #ended = ""
  #stopped = false

  /**
   * @param {any} pi
   * @param {Link} [link] a subagent's to its parent, whose servers it shares
   */
  constructor(pi, link) {
    this.pi = pi
    this.link = link
  }

  /** @param {any} ctx */
  start(ctx) {
    /** @type {string[]} */
    const names = config.own.servers.filter((/** @type {string} */ name) => !skipped(name))
    if (names.length === 0) return
    const quiet = Boolean(this.link) // the parent has told the user
    this.ready = new Promise((done) => {
      /** @param {Listing | Result} message */
      const hear = (message) => {
        if (this.#stopped) return // pi throws at any use of an ended session
        if ("id" in message) return this.#waiting.get(message.id)?.(message)
        if (message.error && !quiet) tell(ctx, `agentpack: MCP server "${message.server}" is off: ${message.error}`)
        this.#offer(message)
        if (this.listings.size === names.length) done()
      }
      this.link ??= bridge(names, (error) => {
        this.#ended = error
        for (const server of names) hear({ server, error })
        for (const id of this.#waiting.keys()) hear({ id, error })
      })
      this.link.listen(hear)
    })
  }

  /** @param {Listing} listing */
  #offer(listing) {
    const gone = (this.listings.get(listing.server)?.tools ?? []).filter((old) => !listing.tools?.some((t) => t.name === old.name))
    this.listings.set(listing.server, listing)
    for (const tool of listing.tools ?? []) {
      this.pi.registerTool({ ...tool, label: tool.name, execute: this.#execute.bind(this, tool.name) })
    }
    if (gone.length > 0) this.pi.setActiveTools(this.pi.getActiveTools().filter((/** @type {string} */ name) => !gone.some((t) => t.name === name)))
  }

  /**
   * @param {string} tool
   * @param {string} _
   * @param {object} input
   * @param {AbortSignal} [signal]
   */
  async #execute(tool, _, input, signal) {
    const id = crypto.randomUUID()
    const cancel = () => this.send({ id })
    signal?.addEventListener("abort", cancel)
    const { content, error } = await this.send({ id, tool, input })
    signal?.removeEventListener("abort", cancel)
    if (error) throw new Error(error)
    return { content, details: {} }
  }

  /**
   * @param {Request} request
   * @returns {Promise<Result>} a call's result; for a cancellation, nothing of use
   */
  async send(request) {
    if (this.#ended) return { id: request.id, error: this.#ended }
    this.link?.send(request)
    if (!request.tool) return request
    return new Promise((done) => this.#waiting.set(request.id, done)).finally(() => this.#waiting.delete(request.id))
  }

  instructions() {
    const listings = [...this.listings.values()].filter((listing) => listing.instructions)
    return listings.map((listing) => `# MCP server ${listing.server}\n\n${listing.instructions}`).sort()
  }

  stop() {
    this.#stopped = true
    this.link?.close()
  }
}
