package period_test

import (
	"fmt"
	"log"
	"time"

	"github.com/go-fluig/go-fluig/fluig/period"
)

func ExampleQuery_Resolve() {
	now := time.Date(2026, time.March, 1, 1, 0, 0, 0, time.UTC) // still February in São Paulo
	span, days, err := period.Query{Period: "last_month"}.Resolve(now)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(days.From, "to", days.To)
	fmt.Println("ends before", span.End.Format(time.RFC3339))
	// Output:
	// 2026-01-01 to 2026-01-31
	// ends before 2026-02-01T00:00:00-03:00
}
