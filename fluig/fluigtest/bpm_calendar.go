package fluigtest

import (
	"cmp"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

func (s *Server) installDateCalculator() {
	s.bpmRead("/date-calculator/duration", (*call).workDuration)
	s.bpmRead("/date-calculator/end-date", shiftDate("startDate", time.Second))
	s.bpmRead("/date-calculator/start-date", shiftDate("endDate", -time.Second))
}

func (c *call) queryDate(name string) (time.Time, error) {
	if date, ok := parseBPMDate(c.query.Get(name)); ok {
		return date, nil
	}
	return time.Time{}, badParameter(name, c.query.Get(name))
}

func (c *call) workDuration() error {
	start, startErr := c.queryDate("startDate")
	end, endErr := c.queryDate("endDate")
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	d := workflow.WorkTime(start, end)
	c.ok(object{
		"totalInSeconds": d / time.Second, "totalInMinutes": d / time.Minute, "totalInHours": d / time.Hour, "totalInDays": d / workflow.WorkDay,
		"countdownSeconds": d % time.Minute / time.Second, "countdownMinutes": d % time.Hour / time.Minute,
		"countdownHours": d % workflow.WorkDay / time.Hour, "countdownDays": d / workflow.WorkDay,
	})
	return nil
}

func shiftDate(from string, unit time.Duration) func(*call) error {
	return func(c *call) error {
		date, err := c.queryDate(from)
		if err != nil {
			return err
		}
		if !c.query.Has("seconds") {
			return javaException("java.lang.NullPointerException")
		}
		c.ok(bpmDate(workflow.AddWorkTime(date, time.Duration(c.queryInt("seconds", 0))*unit)))
		return nil
	}
}
