package fluigtest

import (
	"net/http"
	"slices"
)

// installEnvironment serves sample figures. Anyone but an administrator gets 401, although the session is valid.
func (s *Server) installEnvironment() {
	read := func(path string, handle func(*call)) {
		s.read("GET /environment/api/v2"+path, forAdmins(http.StatusUnauthorized, handle))
	}
	read("/monitors", func(c *call) { sendPage(c, c.monitors()) })
	read("/monitors/{name}", func(c *call) {
		monitors := c.monitors()
		if i := slices.IndexFunc(monitors, func(m object) bool { return m["name"] == c.path("name") }); i >= 0 {
			c.ok(monitors[i])
		} else {
			c.notFound("")
		}
	})
	read("/statistics", func(c *call) { c.ok(sampleStatistics()) })
	read("/statistics/{name}", func(c *call) {
		if statistic, ok := sampleStatistics()[c.path("name")]; ok {
			c.ok(statistic)
		} else {
			c.notFound("")
		}
	})
}

func (c *call) monitors() []object {
	monitor := func(name, status string, rate float64) object {
		return c.expansion().members(object{"name": name, "status": status}, expandables{"sucessRate": func(expansion) any { return rate }})
	}
	return []object{
		monitor("ANALYTICS_AVAIABILITY", "NONE", 0),
		monitor("LICENSE_SERVER_AVAILABILITY", "OK", 100),
		monitor("MAIL_SERVER_AVAILABILITY", "FAILURE", 62.5),
		monitor("SOLR_SERVER_AVAILABILITY", "OK", 100),
	}
}

// sampleStatistics mixes objects, arrays, messages and numbers written as text, as a real server does.
func sampleStatistics() object {
	const gib = int64(1) << 30
	return object{
		"DATABASE_INFO":    object{"databaseName": "SQLite", "databaseVersion": "3"},
		"DATABASE_SIZE":    object{"size": 3 * gib},
		"DATABASE_TRAFFIC": object{"message": "Indisponível neste banco de dados."},
		"CONNECTED_USERS":  object{"connectedUsers": 4},
		"RUNTIME":          object{"startTime": int64(1772420400000), "uptime": 86400000},
		"MEMORY":           object{"heap-memory-usage": gib, "non-heap-memory-usage": gib / 4},
		"DETAILED_MEMORY":  []object{},
		"THREADING":        object{"count": 210, "peakCount": 260},
		"OPERATION_SYSTEM": object{"server-memory-size": 16 * gib, "server-memory-free": "6442450944"},
	}
}
