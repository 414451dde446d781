package mock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func writeJSON(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, encode(v))
}

func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if kind, ok := e["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(e))
	}
}

// setLimits reports 42% of a window that ends in an hour and 17% of one that ends in a day.
func setLimits(h http.Header) {
	hour := strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
	day := strconv.FormatInt(time.Now().Add(24*time.Hour).Unix(), 10)
	const anthropic, codex = "anthropic-ratelimit-unified-", "x-codex-"
	for name, value := range map[string]string{
		anthropic + "status": "allowed", anthropic + "reset": hour, anthropic + "representative-claim": "five_hour",
		anthropic + "5h-utilization": "0.42", anthropic + "5h-reset": hour,
		anthropic + "7d-utilization": "0.17", anthropic + "7d-reset": day,
		codex + "primary-used-percent": "42", codex + "primary-window-minutes": "300", codex + "primary-reset-at": hour,
		codex + "secondary-used-percent": "17", codex + "secondary-window-minutes": "10080", codex + "secondary-reset-at": day,
	} {
		h.Set(name, value)
	}
}

// writeMessages answers in Anthropic's Messages protocol.
func writeMessages(w http.ResponseWriter, req *request, r reply) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text}, "end_turn"
	if r.name != "" {
		block = object{"type": "tool_use", "id": r.id, "name": r.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(r.input)}, "tool_use"
	}
	message := object{
		"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": req.body["model"], "content": []any{},
		"usage": object{"input_tokens": 100, "output_tokens": 7, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 5},
	}
	if !at[bool](req.body, "stream") {
		if r.name != "" {
			block["input"] = r.input
		} else {
			block["text"] = r.text
		}
		message["content"], message["stop_reason"] = []any{block}, stop
		writeJSON(w, message)
		return
	}
	writeEvents(w,
		object{"type": "message_start", "message": message},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 7}},
		object{"type": "message_stop"})
}

// writeResponses answers in OpenAI's Responses protocol.
func writeResponses(w http.ResponseWriter, _ *request, r reply) {
	item := object{"type": "function_call", "call_id": r.id, "name": r.name, "arguments": encode(r.input)}
	if text, freeForm := r.input.(string); freeForm {
		item = object{"type": "custom_tool_call", "call_id": r.id, "name": r.name, "input": text}
	} else if r.name == "" {
		item = object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []any{object{"type": "output_text", "text": r.text}}}
	}
	if r.namespace != "" {
		item["namespace"] = r.namespace
	}
	writeEvents(w,
		object{"type": "response.created", "response": object{"id": "resp_" + r.id}},
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": object{"id": "resp_" + r.id, "usage": object{
			"input_tokens": 100, "input_tokens_details": object{"cached_tokens": 20},
			"output_tokens": 7, "output_tokens_details": object{"reasoning_tokens": 2}, "total_tokens": 107,
		}}})
}

// writeChat answers in OpenAI's chat completions protocol.
func writeChat(w http.ResponseWriter, req *request, r reply) {
	message, stop := object{"role": "assistant", "content": r.text}, "stop"
	if r.name != "" {
		call := object{"index": 0, "id": r.id, "type": "function", "function": object{"name": r.name, "arguments": encode(r.input)}}
		if text, freeForm := r.input.(string); freeForm {
			call = object{"index": 0, "id": r.id, "type": "custom", "custom": object{"name": r.name, "input": text}}
		}
		message, stop = object{"role": "assistant", "content": nil, "tool_calls": []any{call}}, "tool_calls"
	}
	completion := func(kind string, choice object) object {
		c := object{"id": "chat_" + r.id, "object": kind, "created": 1, "model": req.body["model"], "choices": []any{choice}}
		if choice["finish_reason"] != nil {
			c["usage"] = object{"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
		}
		return c
	}
	if !at[bool](req.body, "stream") {
		writeJSON(w, completion("chat.completion", object{"index": 0, "message": message, "finish_reason": stop}))
		return
	}
	writeEvents(w,
		completion("chat.completion.chunk", object{"index": 0, "delta": message, "finish_reason": nil}),
		completion("chat.completion.chunk", object{"index": 0, "delta": object{}, "finish_reason": stop}))
	fmt.Fprint(w, "data: [DONE]\n\n")
}
