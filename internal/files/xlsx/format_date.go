package xlsx

import (
	"fmt"
	"math"
	"strings"
	"time"
)

const (
	millisecondsADay = 24 * 60 * 60 * 1000
	lastDay          = 2_958_465 // of the year 9999

	portugueseMonths = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"
	portugueseDays   = "domingo segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado"
)

func (s section) showDate(days float64, dayZero time.Time) string {
	if days < 0 || days >= lastDay+1 {
		return general(days)
	}
	step := 1000.0
	if s.has("0") { // fractions of a second
		step = 1
	}
	elapsed := int64(math.Round(days*millisecondsADay/step) * step)
	t := time.UnixMilli(dayZero.UnixMilli() + elapsed).UTC()
	if days < 60 && dayZero.Year() < 1900 { // Excel counts a 29 February 1900
		t = t.AddDate(0, 0, 1)
	}
	day := t.Day()
	if t.Year() < 1900 { // and calls its first day 0 January
		t, day = t.AddDate(0, 0, 1), 0
	}
	month, weekday := t.Month().String(), t.Weekday().String()
	if s.portuguese {
		month, weekday = strings.Fields(portugueseMonths)[t.Month()-1], strings.Fields(portugueseDays)[t.Weekday()]
	}
	hour := t.Hour()
	if s.has("am/pm", "a/p") {
		hour = (hour+11)%12 + 1
	}
	var text strings.Builder
	fraction := fmt.Sprintf("%03d", elapsed%1000)
	for i, token := range s.tokens {
		code, size := token.code, len(token.code)
		number := func(n int64) { fmt.Fprintf(&text, "%0*d", min(len(strings.TrimPrefix(code, "[")), 2), n) }
		switch {
		case code == "":
			text.WriteString(token.text)
		case code == "am/pm":
			text.WriteString(t.Format("PM"))
		case code == "a/p":
			text.WriteString(t.Format("PM")[:1])
		case code == "0":
			text.WriteByte(fraction[0])
			fraction = fraction[1:] + "0"
		case code[0] == '[':
			number(elapsed / map[byte]int64{'h': 3_600_000, 'm': 60_000, 's': 1000}[code[1]])
		case code[0] == 'y' && size > 2:
			text.WriteString(t.Format("2006"))
		case code[0] == 'y':
			text.WriteString(t.Format("06"))
		case code[0] == 'm' && size > 2:
			text.WriteString(shortened(month, size))
		case code[0] == 'm' && s.isMinute(i):
			number(int64(t.Minute()))
		case code[0] == 'm':
			number(int64(t.Month()))
		case code[0] == 'd' && size > 2:
			text.WriteString(shortened(weekday, min(size, 4)))
		case code[0] == 'd':
			number(int64(day))
		case code[0] == 'h':
			number(int64(hour))
		case code[0] == 's':
			number(int64(t.Second()))
		default:
			text.WriteString(code)
		}
	}
	return text.String()
}

// shortened returns a name as a code of that many letters shows it.
func shortened(name string, letters int) string {
	switch letters {
	case 3:
		return string([]rune(name)[:3])
	case 5:
		return name[:1]
	}
	return name
}

// isMinute tells an m that follows an hour, or comes before a second, from a month.
func (s section) isMinute(at int) bool {
	neighbour := func(step int) byte {
		for i := at + step; i >= 0 && i < len(s.tokens); i += step {
			if code := strings.TrimPrefix(s.tokens[i].code, "["); code != "" && strings.Contains("ymdhs", code[:1]) {
				return code[0]
			}
		}
		return 0
	}
	return neighbour(-1) == 'h' || neighbour(1) == 's'
}
