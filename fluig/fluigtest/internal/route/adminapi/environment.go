package adminapi

import (
	"net/http"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

// installEnvironment serves sample figures. Anyone but an administrator gets 401, although the session is valid.
func installEnvironment(s *web.Router) {
	read := func(path string, handle func(*web.Call)) {
		s.Read("GET /environment/api/v2"+path, forAdmins(http.StatusUnauthorized, handle))
	}
	read("/monitors", func(c *web.Call) { web.SendPage(c, monitors(c)) })
	read("/monitors/{name}", func(c *web.Call) {
		monitors := monitors(c)
		if i := slices.IndexFunc(monitors, func(m kit.Object) bool { return m["name"] == c.Path("name") }); i >= 0 {
			c.OK(monitors[i])
		} else {
			c.NotFound("")
		}
	})
	read("/statistics", func(c *web.Call) { c.OK(sampleStatistics()) })
	read("/statistics/{name}", func(c *web.Call) {
		if statistic, ok := sampleStatistics()[c.Path("name")]; ok {
			c.OK(statistic)
		} else {
			c.NotFound("")
		}
	})
}

func monitors(c *web.Call) []kit.Object {
	monitor := func(name, status string, rate float64) kit.Object {
		return c.Expansion().Members(kit.Object{"name": name, "status": status}, web.Expandables{"sucessRate": func(web.Expansion) any { return rate }})
	}
	return []kit.Object{
		monitor("ANALYTICS_AVAIABILITY", "NONE", 0),
		monitor("LICENSE_SERVER_AVAILABILITY", "OK", 100),
		monitor("MAIL_SERVER_AVAILABILITY", "FAILURE", 62.5),
		monitor("SOLR_SERVER_AVAILABILITY", "OK", 100),
	}
}

// sampleStatistics mixes objects, arrays, messages and numbers written as text, as a real server does.
func sampleStatistics() kit.Object {
	const gib = int64(1) << 30
	return kit.Object{
		"DATABASE_INFO":    kit.Object{"databaseName": "SQLite", "databaseVersion": "3"},
		"DATABASE_SIZE":    kit.Object{"size": 3 * gib},
		"DATABASE_TRAFFIC": kit.Object{"message": "Indisponível neste banco de dados."},
		"CONNECTED_USERS":  kit.Object{"connectedUsers": 4},
		"RUNTIME":          kit.Object{"startTime": int64(1772420400000), "uptime": 86400000},
		"MEMORY":           kit.Object{"heap-memory-usage": gib, "non-heap-memory-usage": gib / 4},
		"DETAILED_MEMORY":  []kit.Object{},
		"THREADING":        kit.Object{"count": 210, "peakCount": 260},
		"OPERATION_SYSTEM": kit.Object{"server-memory-size": 16 * gib, "server-memory-free": "6442450944"},
	}
}
