package company

import (
	"fmt"
	"strings"
)

// maxLogSize bounds the log, which is stored with the state. Past it, the older half is dropped.
const maxLogSize = 256 << 10

const seededLog = `2026-03-02 08:00:02,114 INFO  [org.jboss.as] (Controller Boot Thread) WFLYSRV0025: Fluig started
2026-03-02 11:05:00,208 INFO  [com.datasul.technology.webdesk.customization.ScriptingLog] (default task-4) Pedido 101 enviado ao ERP.
2026-03-05 11:05:00,351 INFO  [com.datasul.technology.webdesk.customization.ScriptingLog] (default task-9) Pedido 104 enviado ao ERP.
2026-03-07 11:05:00,472 ERROR [com.datasul.technology.webdesk.workflow.engine.WorkflowEngine] (default task-2) [Solicitacao: 106] ` + blockedCostCentreMessage + ` (#3)
	at org.mozilla.javascript.Interpreter.interpret(Interpreter.java)
	at org.mozilla.javascript.InterpretedFunction.call(InterpretedFunction.java)
`

// Log adds to server.log what a script wrote. As on a real server, DEBUG is lost.
func (h scriptHost) Log(level, text string) {
	s, logger := h.server, "com.datasul.technology.webdesk.customization.ScriptingLog"
	if s.Config.Voyager {
		logger = "com.fluig.sdk.api.log.ScriptingLog"
	}
	if level == "DEBUG" {
		return
	}
	level = strings.Replace(level, "DIR", "INFO", 1)
	s.ServerLog = fmt.Appendf(s.ServerLog, "%s %-5s [%s] (default task-1) %s\n", s.Now().Format("2006-01-02 15:04:05,000"), level, logger, text)
	if s.Dirty = true; len(s.ServerLog) > maxLogSize {
		_, newer, _ := strings.Cut(string(s.ServerLog[len(s.ServerLog)-maxLogSize/2:]), "\n")
		s.ServerLog = []byte(newer)
	}
}

func (h scriptHost) LogFile() []byte { return h.server.ServerLog }
