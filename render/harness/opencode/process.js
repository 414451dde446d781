// What the plugin knows of the OpenCode process that it runs in.

/** @param {string[]} flags */
const given = (...flags) => process.argv.some((arg) => flags.includes(arg.replace(/=true$/, "")))

/** It answers one prompt, and exits when the conversation is idle. */
export const headless = given("run") && !given("--interactive", "-i", "--mini")

/** It approves whatever it would ask about. */
export const approves = given("--auto", "--yolo", "--dangerously-skip-permissions")

/**
 * Prints what the model said after a headless OpenCode has stopped listening.
 * @param {any[]} parts
 */
export function print(parts) {
  const json = given("--format=json") || process.argv[process.argv.indexOf("--format") + 1] === "json"
  for (const part of parts.filter((part) => part.type === "text")) {
    const event = { type: "text", timestamp: Date.now(), sessionID: part.sessionID, part }
    process.stdout.write((json ? JSON.stringify(event) : part.text.trim()) + "\n")
  }
}

/**
 * Returns what variables held before the launcher changed them.
 * @param {string[]} names
 * @returns {NodeJS.ProcessEnv}
 */
function before(...names) {
  const changed = names.filter((name) => process.env["AGENTPACK_WAS_" + name] !== undefined)
  return Object.fromEntries(changed.map((name) => [name, process.env["AGENTPACK_WAS_" + name]?.slice(1) || undefined]))
}

/** Takes back the launcher's settings for OpenCode's own use of npm, which needs them again at each reload. */
export const outerNpm = before("npm_config_fetch_retries", "npm_config_fetch_timeout")

/** Takes back those too by which a bare OpenCode, started by the agent or a hook, would load this plugin. */
export const outer = { ...outerNpm, ...before("OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT") }
