// Turns pi's events into Claude Code's, and acts on the answers.
import { feedback, fire, fireNow, refusal, rewrite } from "../adapter/shim.js"

/** @typedef {import("../adapter/shim.js").Answer} Answer */

/**
 * @param {any} ctx
 * @param {string} message for the user
 */
export function tell(ctx, message) {
  if (ctx.hasUI) ctx.ui.notify(message, "warning")
  else process.stderr.write(message + "\n")
}

/** @param {any[]} content */
const textOf = (content) => content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n")

/** @param {string} content for the model, which pi stores apart from the user's words */
const hidden = (content) => ({ customType: "agentpack", content, display: false })

/** @param {any} event */
const call = ({ toolName, toolCallId, input }) => ({ tool_name: toolName, tool_input: input, tool_use_id: toolCallId })

/**
 * @param {any} pi
 * @param {import("./agents.js").Task} [task] if this pi is a subagent
 */
export function registerHooks(pi, task) {
  /** @type {(event: string, handler: (event: any, ctx: any) => unknown) => void} */
  const on = pi.on
  /** @type {string[]} context that waits for the next prompt */
  const waiting = []
  /** @type {Map<string, string>} context that waits for a call's result */
  const notes = new Map()
  let continued = false
  let halted = false
  /** @type {Promise<unknown> | undefined} */
  let stopping

  /** @type {(ctx: any, fields: object) => object} */
  const payload = (ctx, fields) => ({
    session_id: task?.session ?? ctx.sessionManager.getSessionId(),
    transcript_path: task ? task.transcript : ctx.sessionManager.getSessionFile(),
    cwd: ctx.cwd,
    ...(task && { agent_id: task.id, agent_type: task.agent }),
    ...fields,
  })
  /** @type {(ctx: any, answer: Answer) => Answer} */
  const heed = (ctx, answer) => {
    if (answer.message) tell(ctx, answer.message)
    if (answer.halt) {
      tell(ctx, answer.reason ?? "A hook stopped the agent.")
      halted = true
    }
    return answer
  }
  /** @type {(event: string, ctx: any, fields: object) => Promise<Answer>} */
  const send = async (event, ctx, fields) => heed(ctx, await fire(event, payload(ctx, fields)))

  on("session_start", async ({ reason }, ctx) => {
    if (reason === "reload") return
    // With --continue the reason is "startup" too.
    const resumed = ctx.sessionManager.getEntries().some((/** @type {any} */ entry) => entry.type === "message")
    const fields = { source: resumed ? "resume" : reason === "new" ? "clear" : "startup", model: ctx.model?.id }
    waiting.push((await (task ? send("SubagentStart", ctx, {}) : send("SessionStart", ctx, fields))).context ?? "")
  })

  on("input", async ({ text, source }, ctx) => {
    if (task || source === "extension") return
    const answer = await send("UserPromptSubmit", ctx, { prompt: text })
    continued = halted = false
    if (refusal(answer)) {
      if (!answer.halt) tell(ctx, refusal(answer))
      return { action: "handled" }
    }
    if (ctx.isIdle()) waiting.push(answer.context ?? "")
    else if (answer.context) pi.sendMessage(hidden(answer.context))
  })

  on("before_agent_start", () => {
    const text = waiting.splice(0).filter(Boolean).join("\n\n")
    return text ? { message: hidden(text) } : undefined
  })

  // Not sooner: pi 0.73 would drop the result of the call that a hook answered.
  on("context", (_, ctx) => void (halted && ctx.abort()))

  on("tool_call", async (event, ctx) => {
    const answer = await send("PreToolUse", ctx, call(event))
    if (answer.decision === "ask" && !answer.halt) {
      if (!ctx.hasUI) return { block: true, reason: `A hook wants the user to confirm this, and there is none to ask. ${answer.reason ?? ""}` }
      const question = `${answer.reason ?? ""}\n${JSON.stringify(answer.input ?? event.input)}`.trim()
      if (!(await ctx.ui.confirm(`Allow ${event.toolName}?`, question))) return { block: true, reason: "The user declined this call." }
    } else if (refusal(answer)) {
      return { block: true, reason: refusal(answer) }
    }
    rewrite(event.input, answer)
    if (answer.context) notes.set(event.toolCallId, answer.context)
  })

  on("tool_result", async (event, ctx) => {
    const answer = await (event.isError
      ? send("PostToolUseFailure", ctx, { ...call(event), error: textOf(event.content) })
      : send("PostToolUse", ctx, { ...call(event), tool_response: textOf(event.content) }))
    const text = [notes.get(event.toolCallId), feedback(answer)].filter(Boolean).join("\n\n")
    notes.delete(event.toolCallId)
    return text ? { content: [...event.content, { type: "text", text }] } : undefined
  })

  on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant" || message.stopReason !== "stop" || ctx.hasPendingMessages()) return
    const event = task ? "SubagentStop" : "Stop"
    const fields = { stop_hook_active: continued, last_assistant_message: textOf(message.content) }
    /** @param {Answer} answer */
    const goOn = (answer) => {
      continued = answer.decision === "deny" && !answer.halt
      const content = "Stop hook feedback:\n" + refusal(answer)
      if (continued) pi.sendMessage({ ...hidden(content), display: true }, { deliverAs: "followUp", triggerTurn: true })
    }
    // pi 0.73 does not wait for this handler, and with no screen it exits when the turn ends.
    if (!ctx.hasUI) goOn(heed(ctx, fireNow(event, payload(ctx, fields))))
    else stopping = send(event, ctx, fields).then(goOn)
  })

  on("session_before_compact", async ({ customInstructions }, ctx) => {
    const answer = await send("PreCompact", ctx, { trigger: customInstructions ? "manual" : "auto", custom_instructions: customInstructions })
    if (!refusal(answer)) return
    tell(ctx, refusal(answer))
    return { cancel: true }
  })

  on("session_compact", async ({ compactionEntry }, ctx) => {
    await send("PostCompact", ctx, { trigger: "auto", compact_summary: compactionEntry.summary })
    if (!task) waiting.push((await send("SessionStart", ctx, { source: "compact" })).context ?? "")
  })

  on("session_shutdown", async ({ reason }, ctx) => {
    await stopping // after this, ctx may not be used
    if (!task && reason !== "reload") await send("SessionEnd", ctx, { reason: reason === "new" ? "clear" : reason === "resume" ? "resume" : "other" })
  })
}
