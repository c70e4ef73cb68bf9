package bpmapi

import (
	"cmp"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

func installDateCalculator(s *web.Router) {
	Read(s, "/date-calculator/duration", workDuration)
	Read(s, "/date-calculator/end-date", shiftDate("startDate", time.Second))
	Read(s, "/date-calculator/start-date", shiftDate("endDate", -time.Second))
}

func queryDate(c *web.Call, name string) (time.Time, error) {
	if date, ok := web.ParseDate(c.Query.Get(name)); ok {
		return date, nil
	}
	return time.Time{}, web.BadParameter(name, c.Query.Get(name))
}

func workDuration(c *web.Call) error {
	start, startErr := queryDate(c, "startDate")
	end, endErr := queryDate(c, "endDate")
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	d := workflow.WorkTime(start, end)
	c.OK(kit.Object{
		"totalInSeconds": d / time.Second, "totalInMinutes": d / time.Minute, "totalInHours": d / time.Hour, "totalInDays": d / workflow.WorkDay,
		"countdownSeconds": d % time.Minute / time.Second, "countdownMinutes": d % time.Hour / time.Minute,
		"countdownHours": d % workflow.WorkDay / time.Hour, "countdownDays": d / workflow.WorkDay,
	})
	return nil
}

func shiftDate(from string, unit time.Duration) func(*web.Call) error {
	return func(c *web.Call) error {
		date, err := queryDate(c, from)
		if err != nil {
			return err
		}
		if !c.Query.Has("seconds") {
			return javaException("java.lang.NullPointerException")
		}
		c.OK(web.Date(workflow.AddWorkTime(date, time.Duration(c.QueryInt("seconds", 0))*unit)))
		return nil
	}
}
