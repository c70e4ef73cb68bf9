package admin

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
)

const environmentAPI = "/environment/api/v2"

// Monitor is one of the server's own health checks.
type Monitor struct {
	Name        string  `json:"name"`
	Status      string  `json:"status"`      // OK, FAILURE, or NONE when it is not configured
	SuccessRate float64 `json:"successRate"` // percent
}

// Monitors lists the health checks. Anyone but an administrator gets [fluig.ErrForbidden].
//
// Fluig API: GET /environment/api/v2/monitors
func (s *Service) Monitors(ctx context.Context) ([]Monitor, error) {
	var answer struct { // the route has no pages
		Items []struct {
			Name, Status string
			SucessRate   fluig.Text // sic
		}
	}
	req := fluig.Request{Effect: fluig.Read, Path: environmentAPI + "/monitors", Query: url.Values{"expand": {"sucessRate"}}}
	if err := s.client.JSON(ctx, req, &answer); err != nil {
		return nil, err
	}
	if answer.Items == nil {
		return nil, s.client.BadAnswer(req, errors.New("it has no items"))
	}
	monitors := make([]Monitor, len(answer.Items))
	for i, row := range answer.Items {
		rate, _ := strconv.ParseFloat(string(row.SucessRate), 64) // a monitor that never ran has none
		monitors[i] = Monitor{row.Name, row.Status, rate}
	}
	return monitors, nil
}

// Statistics are the server's figures by name, such as MEMORY, as it sent them.
// An entry may be an object, an array, or only a message saying why it is absent.
type Statistics map[string]any

// Statistics returns every statistic. Anyone but an administrator gets [fluig.ErrForbidden].
//
// Fluig API: GET /environment/api/v2/statistics
func (s *Service) Statistics(ctx context.Context) (Statistics, error) {
	var statistics Statistics
	err := s.client.JSON(ctx, fluig.Request{Effect: fluig.Read, Path: environmentAPI + "/statistics"}, &statistics)
	return statistics, err
}

func (s Statistics) text(statistic, field string) string {
	if entry, _ := s[statistic].(map[string]any); entry[field] != nil {
		return fmt.Sprint(entry[field])
	}
	return ""
}

func (s Statistics) number(statistic, field string) *int64 {
	n, err := strconv.ParseInt(s.text(statistic, field), 10, 64)
	if err != nil {
		return nil
	}
	return &n
}

// Status is a summary of a server's health. A figure that the server does not give is nil.
type Status struct {
	Version         string   `json:"version"`
	Healthy         bool     `json:"healthy"` // no monitor is failing
	Failing         []string `json:"failingMonitors"`
	Database        string   `json:"database"`
	DatabaseVersion string   `json:"databaseVersion"`
	DatabaseBytes   *int64   `json:"databaseBytes"`
	ConnectedUsers  *int64   `json:"connectedUsers"`
	UptimeMillis    *int64   `json:"uptimeMillis"`
	HeapBytes       *int64   `json:"heapBytes"`
	FreeMemoryBytes *int64   `json:"freeMemoryBytes"`
	Threads         *int64   `json:"threads"`
}

// Status reads the version, the monitors and the main statistics.
func (s *Service) Status(ctx context.Context) (Status, error) {
	monitors, err := s.Monitors(ctx)
	if err != nil {
		return Status{}, err
	}
	stats, err := s.Statistics(ctx)
	if err != nil {
		return Status{}, err
	}
	status := Status{
		Failing:  []string{},
		Database: stats.text("DATABASE_INFO", "databaseName"), DatabaseVersion: stats.text("DATABASE_INFO", "databaseVersion"),
		DatabaseBytes: stats.number("DATABASE_SIZE", "size"), ConnectedUsers: stats.number("CONNECTED_USERS", "connectedUsers"),
		UptimeMillis: stats.number("RUNTIME", "uptime"), HeapBytes: stats.number("MEMORY", "heap-memory-usage"),
		FreeMemoryBytes: stats.number("OPERATION_SYSTEM", "server-memory-free"), Threads: stats.number("THREADING", "count"),
	}
	for _, monitor := range monitors {
		if monitor.Status == "FAILURE" {
			status.Failing = append(status.Failing, monitor.Name)
		}
	}
	status.Healthy = len(status.Failing) == 0
	status.Version, err = s.client.ServerVersion(ctx)
	return status, err
}
