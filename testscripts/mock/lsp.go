package mock

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"strconv"
)

// LSP is a language server that finds "diagnostic from LABEL" in every file.
func (l Logs) LSP(label string, args []string) {
	l.record("lsp", label, append([]string{"start"}, process(args)...)...)
	send := func(message object) {
		if message != nil {
			body := encode(message)
			fmt.Printf("Content-Length: %d\r\n\r\n%s", len(body), body)
		}
	}
	for in := textproto.NewReader(bufio.NewReader(os.Stdin)); ; {
		header, err := in.ReadMIMEHeader()
		if err != nil {
			return
		}
		size, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, size)
		var message object
		if _, err := io.ReadFull(in.R, body); err != nil || json.Unmarshal(body, &message) != nil {
			return
		}
		method, uri := at[string](message, "method"), at[string](message, "params", "textDocument", "uri")
		l.record("lsp", label, "call "+method+" "+uri)
		switch method {
		case "exit":
			return
		case "initialize":
			send(rpc(message, object{"capabilities": object{"textDocumentSync": 1, "hoverProvider": true}}, true))
		case "textDocument/didOpen", "textDocument/didChange":
			origin := object{"line": 0, "character": 0}
			found := object{"range": object{"start": origin, "end": origin}, "severity": 1, "message": "diagnostic from " + label}
			send(object{"jsonrpc": "2.0", "method": "textDocument/publishDiagnostics", "params": object{"uri": uri, "diagnostics": []any{found}}})
		default:
			send(rpc(message, nil, true))
		}
	}
}
