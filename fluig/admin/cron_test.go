package admin_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestCheckCron(t *testing.T) {
	t.Parallel()
	for _, valid := range []string{
		"0 0 2 1/1 * ? *", "0 0/5 14,18 * * ?", "0 15 10 ? * mon-fri", "0 15 10 L * ?", "0 15 10 L-2 * ?", "0 0 9 15W * ?", "0 0 9 LW * ?",
		"0 15 10 ? * 6L 2026-2030", "0 15 10 ? JAN,JUL 6#3", "0 0 22-2 * * ?", " 0  /10 * * * ? ",
	} {
		testkit.NoError(t, admin.CheckCron(valid))
	}
	for expression, says := range map[string]string{
		"0 2 * * *": "Unix cron", "": "0 fields", "0 0 0 * * ? * *": "8 fields", "0 0 2 * * *": "exactly one", "0 0 2 ? * ?": "exactly one",
		"0 0 24 * * ?": "hours", "0 0/0 * * * ?": "minutes", "0 0 2 ? * 0": "day of week", "0 0 2 ? * SEG": "day of week", "0 0 2 ? * 2#6": "day of week",
		"0 0 2 32 * ?": "day of month", "0 0 2 1,L * ?": "day of month", "0 0 2 1, * ?": "day of month", "0 0 2 * 13 ?": "month", "0 0 2 * * ? 26": "year",
	} {
		testkit.WantError(t, admin.CheckCron(expression), fluig.ErrInvalid, says)
	}
}

func TestADailyTimeIsValidExactlyWhenItIsOnTheClock(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		minute, hour := rapid.IntRange(-5, 70).Draw(t, "minute"), rapid.IntRange(-5, 30).Draw(t, "hour")
		err := admin.CheckCron(fmt.Sprintf("0 %d %d * * ?", minute, hour))
		if onClock := minute >= 0 && minute < 60 && hour >= 0 && hour < 24; onClock != (err == nil) {
			t.Fatalf("%d:%d gave %v", hour, minute, err)
		}
	})
}
