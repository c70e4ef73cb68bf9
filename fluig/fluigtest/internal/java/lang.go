package java

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

// box is an Integer, a Long, a Double or a Boolean.
type box struct{ value any }

func (b box) JavaClass() string {
	switch b.value.(type) {
	case int:
		return "java.lang.Integer"
	case int64:
		return "java.lang.Long"
	case bool:
		return "java.lang.Boolean"
	}
	return "java.lang.Double"
}

func (box) Lacks() string                 { return "byteValue shortValue hashCode" }
func (b box) String() string              { return Text(b.value) }
func (b box) IntValue() int               { return int(number(b.value)) }
func (b box) LongValue() int              { return b.IntValue() }
func (b box) DoubleValue() float64        { return number(b.value) }
func (b box) FloatValue() float64         { return number(b.value) }
func (b box) BooleanValue() bool          { return b.value == true }
func (b box) CompareTo(other float64) int { return cmp.Compare(number(b.value), other) }

// number is NaN for a value that is not a number.
func number(value any) float64 {
	switch v := value.(type) {
	case int:
		return float64(v)
	case int64:
		return float64(v)
	case float64:
		return v
	case *decimal:
		return v.DoubleValue()
	case goja.Value:
		return v.ToFloat()
	}
	return math.NaN()
}

// doubleText is Double.toString: 2.0, and 1.0E7 from ten million on.
func doubleText(v float64) string {
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strconv.FormatFloat(v, 'f', -1, 64))
	}
	style := byte('f')
	if size := math.Abs(v); size >= 1e7 || size < 1e-3 && v != 0 {
		style = 'e'
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(v, style, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scientific {
		return digits + "E" + strconv.Itoa(must(strconv.Atoi(exponent)))
	}
	return digits
}

func badNumber(s string) { Raise("java.lang.NumberFormatException", `For input string: "`+s+`"`) }

func wholeClass[T int | int64](bits int) *Class {
	parse := func(s string, radix ...int) T {
		n, err := strconv.ParseInt(s, optional(radix, 10), bits)
		if err != nil {
			badNumber(s)
		}
		return T(n)
	}
	valueOf := func(value any) any {
		if n := number(value); !math.IsNaN(n) {
			return T(n)
		}
		return parse(Text(value))
	}
	return &Class{New: valueOf, Static: Members{
		"valueOf": valueOf, "parseInt": parse, "parseLong": parse, "MAX_VALUE": 1<<(bits-1) - 1, "MIN_VALUE": -1 << (bits - 1),
		"toString":    func(n int64, radix ...int) string { return strconv.FormatInt(n, optional(radix, 10)) },
		"toHexString": func(n int64) string { return strconv.FormatUint(uint64(n)&(1<<bits-1), 16) },
	}}
}

var _ = define("java.lang.Integer", func(string) *Class { return wholeClass[int](32) })
var _ = define("java.lang.Long", func(string) *Class { return wholeClass[int64](64) })

var _ = define("java.lang.Double java.lang.Float", func(string) *Class {
	parse := func(s string) float64 {
		n, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
		if err != nil {
			badNumber(s)
		}
		return n
	}
	valueOf := func(s string) any { return parse(s) }
	return &Class{New: valueOf, Static: Members{"valueOf": valueOf, "parseDouble": parse, "parseFloat": parse, "toString": doubleText}}
})

var _ = define("java.lang.Boolean", func(string) *Class {
	parse := func(s string) bool { return strings.EqualFold(s, "true") }
	valueOf := func(s string) any { return parse(s) }
	return &Class{New: valueOf, Static: Members{"valueOf": valueOf, "parseBoolean": parse, "TRUE": true, "FALSE": false}}
})

var _ = define("java.lang.Math", func(string) *Class {
	return &Class{Static: Members{
		"abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "pow": math.Pow, "max": math.Max, "min": math.Min,
		"round": func(n float64) float64 { return math.Floor(n + 0.5) },
	}}
})

var _ = define("java.lang.System", func(string) *Class {
	console := NewObject("java.io.PrintStream", Members{"print": Ignore, "println": Ignore})
	return &Class{Static: Members{
		"currentTimeMillis": func(vm *VM) int64 { return vm.options.Now().UnixMilli() },
		"nanoTime":          func(vm *VM) int64 { return vm.options.Now().UnixNano() },
		"lineSeparator":     func() string { return "\n" },
		"out":               console, "err": console,
		"getProperties": func() any { return newMap("java.util.Properties") },
		"setProperty":   Ignore,
		"getProperty": func(name string) any {
			return map[string]any{"line.separator": "\n", "file.separator": "/", "java.io.tmpdir": "/tmp", "os.name": "Linux",
				"jboss.server.log.dir": LogFolder, "jboss.node.name": "stand-in"}[name]
		},
	}}
})

// A test has nothing to wait for.
var _ = define("java.lang.Thread", func(string) *Class { return &Class{Static: Members{"sleep": Ignore}} })

var _ = define("java.lang.Byte", func(string) *Class { return &Class{Static: Members{"TYPE": classInfo("byte")}} })

var _ = define("java.lang.reflect.Array", func(string) *Class {
	return &Class{Static: Members{"newInstance": func(of any, length int) any {
		checkLength(float64(length) * 16)
		if of == classInfo("byte") {
			return make([]byte, max(length, 0))
		}
		return make([]any, max(length, 0))
	}}}
})

// exception is any Throwable.
type exception struct{ class, message string }

// Raise throws a Java exception from code that a script called.
func Raise(class, message string) { panic(&exception{class, message}) }

func exceptionClass(name string) *Class {
	return &Class{New: func(args ...any) *exception { return &exception{name, Text(optional(args, ""))} }}
}

func (e *exception) JavaClass() string           { return e.class }
func (e *exception) String() string              { return strings.TrimSuffix(e.class+": "+e.message, ": ") }
func (e *exception) GetMessage() string          { return e.message }
func (e *exception) GetLocalizedMessage() string { return e.message }
func (*exception) GetCause() any                 { return nil }
func (*exception) GetStackTrace() []any          { return nil }
func (*exception) PrintStackTrace()              {}
