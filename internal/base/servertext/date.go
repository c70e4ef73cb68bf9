package servertext

import (
	"fmt"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

var dayFirstDate = lazy.Regexp(`^\s*[0-3]?\d(/[01]?\d/(\d\d){1,2}|-[01]?\d-\d{4}|\.[01]?\d\.\d{4})(\s|$)`)

// IsDayFirstDate reports whether text starts with a date such as 31/01/2026.
func IsDayFirstDate(text string) bool { return dayFirstDate().MatchString(text) }

// DayFirstWarning explains why a range or an order over such dates goes wrong. what is as in "the range on".
func DayFirstWarning(what, field string) string {
	return fmt.Sprintf("%s %q may be wrong: Fluig compares dates such as 31/01/2026 as text, so 20/12/2025 falls between 01/01/2026 and 31/01/2026. "+
		"Use a field that holds YYYY-MM-DD, or filter and sort the rows yourself", what, field)
}
