package java

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Time reads a java.util.Date or a JavaScript date.
func Time(value any) (time.Time, bool) {
	switch v := value.(type) {
	case *date:
		return v.t, true
	case time.Time:
		return v, true
	case *goja.Object:
		if v.ClassName() == "Date" { // an invalid one is 1970, as on Rhino
			return time.UnixMilli(v.ToInteger()).In(Zone), true
		}
	}
	return time.Time{}, false
}

// date is java.util.Date, and its subclasses in java.sql.
type date struct {
	t     time.Time
	class string
}

// NewDate returns a java.util.Date.
func NewDate(t time.Time) Object { return &date{t: t.In(Zone)} }

var _ = define("java.util.Date java.sql.Date java.sql.Timestamp", func(name string) *Class {
	return &Class{
		New: func(vm *VM, args ...any) *date {
			if len(args) == 0 {
				return &date{vm.options.Now().In(Zone), name}
			} else if source, ok := args[0].(string); ok && len(args) == 1 {
				return &date{parseDate(source, "M/d/y", true), name}
			} else if len(args) == 1 {
				return &date{time.UnixMilli(int64(number(args[0]))).In(Zone), name}
			}
			p := append(convertAll(args, func(arg any) int { return int(toDecimal(arg).DoubleValue()) }), 0, 0, 0, 0)
			return &date{time.Date(1900+p[0], time.Month(p[1]+1), p[2], p[3], p[4], p[5], 0, Zone), name}
		},
		Static: Members{"valueOf": func(source string) *date { return &date{parseDate(source+" 0:0:0", "y-M-d H:m:s", true), name} }},
	}
})

func (d *date) JavaClass() string { return cmp.Or(d.class, "java.util.Date") }

func (d *date) String() string {
	layouts := map[string]string{"java.sql.Date": time.DateOnly, "java.sql.Timestamp": time.DateTime + ".0"}
	return d.t.Format(cmp.Or(layouts[d.class], "Mon Jan 02 15:04:05 MST 2006"))
}

func (d *date) GetTime() int64                { return d.t.UnixMilli() }
func (d *date) SetTime(millis int64)          { d.t = time.UnixMilli(millis).In(Zone) }
func (d *date) Before(other time.Time) bool   { return d.t.Before(other) }
func (d *date) After(other time.Time) bool    { return d.t.After(other) }
func (d *date) CompareTo(other time.Time) int { return d.t.Compare(other) }
func (d *date) Clone() *date                  { return &date{d.t, d.class} }
func (d *date) GetYear() int                  { return d.t.Year() - 1900 }
func (d *date) GetMonth() int                 { return int(d.t.Month()) - 1 }
func (d *date) GetDate() int                  { return d.t.Day() }
func (d *date) GetDay() int                   { return int(d.t.Weekday()) }
func (d *date) GetHours() int                 { return d.t.Hour() }
func (d *date) GetMinutes() int               { return d.t.Minute() }
func (d *date) GetSeconds() int               { return d.t.Second() }
func (d *date) SetYear(n int)                 { d.t = withField(d.t, fieldYear, n+1900) }
func (d *date) SetMonth(n int)                { d.t = withField(d.t, fieldMonth, n) }
func (d *date) SetDate(n int)                 { d.t = withField(d.t, fieldDay, n) }
func (d *date) SetHours(n int)                { d.t = withField(d.t, fieldHourOfDay, n) }
func (d *date) SetMinutes(n int)              { d.t = withField(d.t, fieldMinute, n) }
func (d *date) SetSeconds(n int)              { d.t = withField(d.t, fieldSecond, n) }
func (*date) Lacks() string {
	return "toInstant toLocaleString toGMTString getTimezoneOffset toLocalDate hashCode"
}

// The fields of a Calendar.
const (
	fieldYear, fieldMonth, fieldWeek, fieldDay, fieldDayOfYear, fieldWeekday = 1, 2, 3, 5, 6, 7
	fieldHour, fieldHourOfDay, fieldMinute, fieldSecond, fieldMillisecond    = 10, 11, 12, 13, 14
)

func calendarConstants() Members {
	members := Members{
		"YEAR": fieldYear, "MONTH": fieldMonth, "WEEK_OF_YEAR": fieldWeek, "DATE": fieldDay, "DAY_OF_MONTH": fieldDay, "DAY_OF_YEAR": fieldDayOfYear,
		"DAY_OF_WEEK": fieldWeekday, "HOUR": fieldHour, "HOUR_OF_DAY": fieldHourOfDay, "MINUTE": fieldMinute, "SECOND": fieldSecond, "MILLISECOND": fieldMillisecond,
	}
	for i := range 12 {
		members[strings.ToUpper(time.Month(i+1).String())] = i
		members[strings.ToUpper(time.Weekday(i%7).String())] = i%7 + 1
	}
	return members
}

func field(t time.Time, which int) int {
	value, ok := map[int]int{
		fieldYear: t.Year(), fieldMonth: int(t.Month()) - 1, fieldDay: t.Day(), fieldDayOfYear: t.YearDay(), fieldWeekday: int(t.Weekday()) + 1,
		fieldHour: t.Hour() % 12, fieldHourOfDay: t.Hour(), fieldMinute: t.Minute(), fieldSecond: t.Second(), fieldMillisecond: t.Nanosecond() / 1e6,
	}[which]
	if !ok {
		panic(Unsupported(fmt.Sprint("the field ", which, " of java.util.Calendar")))
	}
	return value
}

// shift lets a day past the end of a month run into the next.
func shift(t time.Time, which, by int) time.Time {
	switch which {
	case fieldYear:
		return t.AddDate(by, 0, 0)
	case fieldMonth:
		return t.AddDate(0, by, 0)
	case fieldWeek:
		return t.AddDate(0, 0, 7*by)
	case fieldDay, fieldDayOfYear, fieldWeekday:
		return t.AddDate(0, 0, by)
	}
	field(t, which)
	units := map[int]time.Duration{fieldMinute: time.Minute, fieldSecond: time.Second, fieldMillisecond: time.Millisecond}
	return t.Add(time.Duration(by) * cmp.Or(units[which], time.Hour))
}

func withField(t time.Time, which, value int) time.Time {
	return shift(t, which, value-field(t, which))
}

// calendar applies what was set only when it is next read, so that setting a month and then a day does not overflow in between.
type calendar struct {
	t       time.Time
	pending map[int]int
}

var _ = define("java.util.Calendar java.util.GregorianCalendar", func(string) *Class {
	now := func(vm *VM, _ ...any) *calendar { return &calendar{vm.options.Now().In(Zone), map[int]int{}} }
	static := calendarConstants()
	static["getInstance"] = now
	return &Class{Static: static, New: func(vm *VM, parts ...int) *calendar {
		c := now(vm)
		if len(parts) >= 3 {
			c.Clear()
			c.Set(parts[0], parts[1], parts[2:]...)
		}
		return c
	}}
})

func (*calendar) JavaClass() string { return "java.util.GregorianCalendar" }

func (*calendar) Member(vm *VM, name string) goja.Value {
	if constant, ok := calendarConstants()[name]; ok {
		return vm.ToValue(constant)
	}
	return nil
}

func (c *calendar) GetTime() time.Time {
	if day, ok := c.pending[fieldDay]; len(c.pending) > 0 {
		if !ok {
			day = c.t.Day()
		}
		c.t = withField(c.t, fieldDay, 1)
		for which := fieldYear; which <= fieldMillisecond; which++ {
			if value, ok := c.pending[which]; which == fieldDay {
				c.t = withField(c.t, fieldDay, day)
			} else if ok {
				c.t = withField(c.t, which, value)
			}
		}
		clear(c.pending)
	}
	return c.t
}

func (c *calendar) SetTime(t time.Time)           { c.t = t; clear(c.pending) }
func (c *calendar) GetTimeInMillis() int64        { return c.GetTime().UnixMilli() }
func (c *calendar) SetTimeInMillis(millis int64)  { c.SetTime(time.UnixMilli(millis).In(Zone)) }
func (c *calendar) Clear()                        { c.SetTime(time.Date(1970, 1, 1, 0, 0, 0, 0, Zone)) }
func (c *calendar) Get(which int) int             { return field(c.GetTime(), which) }
func (c *calendar) Clone() *calendar              { return &calendar{c.GetTime(), map[int]int{}} }
func (c *calendar) CompareTo(other *calendar) int { return c.GetTime().Compare(other.GetTime()) }
func (c *calendar) Before(other *calendar) bool   { return c.CompareTo(other) < 0 }
func (c *calendar) After(other *calendar) bool    { return c.CompareTo(other) > 0 }

// Set takes a field and its value, or a year, a month, a day and so on.
func (c *calendar) Set(first, second int, rest ...int) {
	if len(rest) == 0 {
		field(c.t, first)
		c.pending[first] = second
		return
	}
	for i, value := range append([]int{first, second}, rest[:min(len(rest), 4)]...) {
		c.pending[[...]int{fieldYear, fieldMonth, fieldDay, fieldHourOfDay, fieldMinute, fieldSecond}[i]] = value
	}
}

// Add stays in the last day of a shorter month.
func (c *calendar) Add(which, amount int) {
	day := c.GetTime().Day()
	if c.t = shift(c.t, which, amount); which <= fieldMonth && c.t.Day() != day {
		c.t = withField(c.t, fieldDay, 0)
	}
}

func (c *calendar) GetActualMaximum(which int) int {
	if which != fieldDay {
		panic(Unsupported(fmt.Sprint("java.util.Calendar.getActualMaximum(", which, ")")))
	}
	return withField(c.GetTime(), fieldDay, 1).AddDate(0, 1, -1).Day()
}

// locale is empty for the server's own, which is Brazil's.
type locale string

var _ = define("java.util.Locale", func(string) *Class {
	return &Class{
		New: func(parts ...string) locale { return locale(strings.Join(parts, "_")) },
		Static: Members{
			"US": locale("en_US"), "ENGLISH": locale("en"), "GERMANY": locale("de_DE"), "GERMAN": locale("de"), "ROOT": locale("en"),
			"getDefault":     func() locale { return "pt_BR" },
			"forLanguageTag": func(tag string) locale { return locale(strings.ReplaceAll(tag, "-", "_")) },
		},
	}
})

func (locale) JavaClass() string { return "java.util.Locale" }
func (l locale) String() string  { return string(l) }
func (l locale) english() bool   { return strings.HasPrefix(string(l), "en") }

// dateFormat is SimpleDateFormat.
type dateFormat struct {
	pattern string
	locale  locale
	strict  bool
}

var _ = define("java.text.SimpleDateFormat", func(string) *Class {
	return &Class{New: func(pattern string, region ...any) *dateFormat {
		l, _ := optional(region, nil).(locale)
		return &dateFormat{pattern: pattern, locale: l}
	}}
})

var dateToken = lazy.Regexp(`(?s)'[^']*'|y+|Y+|M+|d+|D+|H+|h+|k+|m+|s+|S+|E+|X+|Z+|z+|a+|.`)

func (*dateFormat) JavaClass() string             { return "java.text.SimpleDateFormat" }
func (f *dateFormat) SetLenient(lenient bool)     { f.strict = !lenient }
func (f *dateFormat) ApplyPattern(pattern string) { f.pattern = pattern }
func (f *dateFormat) ToPattern() string           { return f.pattern }
func (f *dateFormat) Parse(source string) any     { return parseDate(source, f.pattern, !f.strict) }

var (
	monthNames = strings.Fields("janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro")
	dayNames   = strings.Fields("domingo segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado")
)

func (f *dateFormat) Format(value any) string {
	t, ok := Time(value)
	if _, isText := value.(string); !ok && (isText || math.IsNaN(number(value))) {
		Raise("java.lang.IllegalArgumentException", "Cannot format given Object as a Date")
	} else if !ok {
		t = time.UnixMilli(int64(number(value))).In(Zone)
	}
	name := func(portuguese, english string, width int) string {
		if f.locale.english() {
			portuguese = english
		}
		if width < 4 {
			return string([]rune(portuguese)[:3])
		}
		return portuguese
	}
	// Y is the year of the week, which differs from y in the last days of December.
	numbers := map[byte]int{
		'y': t.Year(), 'Y': t.AddDate(0, 0, 6-int(t.Weekday())).Year(), 'M': int(t.Month()), 'd': t.Day(), 'D': t.YearDay(), 'u': (int(t.Weekday())+6)%7 + 1,
		'H': t.Hour(), 'h': (t.Hour()+11)%12 + 1, 'k': (t.Hour()+23)%24 + 1, 'm': t.Minute(), 's': t.Second(), 'S': t.Nanosecond() / 1e6,
	}
	layouts := map[string]string{"a": "PM", "Z": "-0700", "z": "MST", "X": "-07", "XX": "-0700", "XXX": "-07:00"}
	return dateToken().ReplaceAllStringFunc(f.pattern, func(token string) string {
		switch n, isNumber := numbers[token[0]]; {
		case token[0] == 'M' && len(token) > 2:
			return name(monthNames[t.Month()-1], t.Month().String(), len(token))
		case token[0] == 'E':
			return name(dayNames[t.Weekday()], t.Weekday().String(), len(token))
		case token == "yy" || token == "YY":
			return fmt.Sprintf("%02d", n%100)
		case isNumber:
			return fmt.Sprintf("%0*d", len(token), n)
		case cmp.Or(layouts[token], layouts[token[:1]]) != "":
			return t.Format(cmp.Or(layouts[token], layouts[token[:1]]))
		}
		return literalOf(token)
	})
}

func literalOf(token string) string {
	switch letter := token[0] | 0x20; {
	case strings.Contains("GwWFKLMEXZza", token[:1]):
		panic(Unsupported("the date pattern " + token))
	case letter >= 'a' && letter <= 'z':
		Raise("java.lang.IllegalArgumentException", "Illegal pattern character '"+token[:1]+"'")
	}
	return cmp.Or(strings.Trim(token, "'"), "'")
}

// parseDate ignores what follows the pattern. When lenient, it lets 31/02 run into March.
func parseDate(source, pattern string, lenient bool) time.Time {
	fail := func() { Raise("java.text.ParseException", `Unparseable date: "`+source+`"`) }
	isNumber := func(token string) bool {
		return strings.Contains("yYMdDHhkmsS", token[:1]) && !strings.HasPrefix(token, "MMM")
	}
	parts := map[byte]int{'y': 1970, 'M': 1, 'd': 1}
	tokens, rest := dateToken().FindAllString(pattern, -1), source
	for i, token := range tokens {
		if !isNumber(token) {
			var ok bool
			if rest, ok = strings.CutPrefix(rest, literalOf(token)); !ok {
				fail()
			}
			continue
		}
		rest = strings.TrimLeft(rest, " \t")
		width := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		if i+1 < len(tokens) && isNumber(tokens[i+1]) {
			width = min(width, len(token))
		}
		n, err := strconv.Atoi(rest[:width])
		if err != nil {
			fail()
		}
		if token == "yy" && width == 2 {
			n += 2000
		}
		parts[strings.NewReplacer("Y", "y", "D", "d", "h", "H", "k", "H").Replace(token)[0]], rest = n, rest[width:]
		if token[0] == 'h' && n == 12 {
			parts['H'] = 0
		}
	}
	t := time.Date(parts['y'], time.Month(parts['M']), parts['d'], parts['H'], parts['m'], parts['s'], parts['S']*1e6, Zone)
	if !lenient && !slices.Equal([]int{int(t.Month()), t.Day(), t.Hour(), t.Minute()}, []int{parts['M'], parts['d'], parts['H'], parts['m']}) {
		fail()
	}
	return t
}
