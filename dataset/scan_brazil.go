package dataset

import (
	"errors"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

var (
	brazilianNumber = lazy.Regexp(`^(-?)(?:R\$[\s\x{A0}]*)?(-?)([1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,(\d+))?$`)
	// twoReadings matches 1.234 and 1,234, which are about one in one country and about a thousand in the other.
	twoReadings = lazy.Regexp(`^-?[1-9]\d{0,2}[.,]\d{3}$`)

	errTwoReadings = errors.New("its mark may stand for decimals or for thousands; if the column is written as in Brazil, add \",br\" to the field's dataset tag")
)

// numberStyle is what is known of how one column writes its numbers.
type numberStyle struct {
	brazilian bool // the tag says so
	sawComma  bool
	sawDoubt  bool // a value such as 1.234 was read with a decimal point
}

// plain returns a number as strconv reads it. A column that has both 1.234 and 5,50 needs the tag.
func (s *numberStyle) plain(text string) (string, error) {
	if !s.brazilian && !strings.ContainsAny(text, ",$") && strings.Count(text, ".") < 2 {
		if s.sawDoubt = s.sawDoubt || twoReadings().MatchString(text); s.sawComma && s.sawDoubt {
			return "", errTwoReadings
		}
		return text, nil
	}
	parts := brazilianNumber().FindStringSubmatch(text)
	if parts == nil {
		return "", errors.New("it is not a number such as 1.234,56")
	}
	if s.sawComma = true; !s.brazilian && (s.sawDoubt || twoReadings().MatchString(text)) {
		return "", errTwoReadings
	}
	number := parts[1] + parts[2] + strings.ReplaceAll(parts[3], ".", "")
	if decimals := strings.TrimRight(parts[4], "0"); decimals != "" {
		number += "." + decimals
	}
	return number, nil
}

// localTime reads a date as a form stores it, on the São Paulo clock.
func localTime(text string) (time.Time, bool) {
	for _, day := range []string{"2/1/2006", time.DateOnly} {
		for _, clock := range []string{"", " 15:04", " 15:04:05"} {
			if t, err := time.ParseInLocation(day+clock, strings.TrimSpace(text), period.Zone()); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}
