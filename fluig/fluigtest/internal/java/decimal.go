package java

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// decimal is BigDecimal, and with a scale of 0 BigInteger.
type decimal struct {
	value *big.Rat
	scale int
	whole bool // a BigInteger
}

const roundingNames = "UP DOWN CEILING FLOOR HALF_UP HALF_DOWN HALF_EVEN UNNECESSARY"

var _ = define("java.math.RoundingMode", func(name string) *Class { return &Class{Static: Enums(name, roundingNames)} })

var _ = define("java.math.BigDecimal", func(string) *Class {
	static := Members{"valueOf": toDecimal, "ZERO": toDecimal(0), "ONE": toDecimal(1), "TEN": toDecimal(10)}
	for i, name := range strings.Fields(roundingNames) {
		static["ROUND_"+name] = i
	}
	return &Class{Static: static, New: func(value any) *decimal {
		if exact, ok := value.(float64); ok && !math.IsNaN(exact-exact) { // with every digit of the binary fraction
			rat := new(big.Rat).SetFloat64(exact)
			return &decimal{value: rat, scale: rat.Denom().BitLen() - 1}
		}
		return toDecimal(value)
	}}
})

var _ = define("java.math.BigInteger", func(string) *Class {
	parse := func(digits string, radix ...int) *decimal {
		n, ok := new(big.Int).SetString(digits, min(max(optional(radix, 10), 2), 36))
		if !ok {
			badNumber(digits)
		}
		return &decimal{value: new(big.Rat).SetInt(n), whole: true}
	}
	return &Class{
		Static: Members{"valueOf": parse, "ZERO": parse("0"), "ONE": parse("1"), "TEN": parse("10")},
		New: func(first any, second ...any) *decimal {
			if magnitude, ok := optional(second, nil).(*array); ok {
				return parse(new(big.Int).SetBytes(magnitude.bytes()).String())
			}
			return parse(strings.TrimSuffix(Text(first), ".0"), int(number(optional(second, 10))))
		},
	}
})

var decimalSyntax = lazy.Regexp(`^[-+]?\d*(?:\.(\d*))?(?:[eE]([-+]?\d{1,3}))?$`)

func toDecimal(value any) *decimal {
	if d, ok := value.(*decimal); ok {
		return d
	}
	digits := Text(value)
	parts := decimalSyntax().FindStringSubmatch(digits)
	if parts == nil {
		badNumber(digits)
	}
	rat, ok := new(big.Rat).SetString(digits)
	if !ok {
		badNumber(digits)
	}
	exponent, _ := strconv.Atoi(parts[2])
	return &decimal{value: rat, scale: max(len(parts[1])-exponent, 0)}
}

func (d *decimal) JavaClass() string {
	if d.whole {
		return "java.math.BigInteger"
	}
	return "java.math.BigDecimal"
}

func (d *decimal) with(value *big.Rat, scale int) *decimal {
	checkLength(float64(value.Num().BitLen()+scale) * 1000)
	return &decimal{value, scale, d.whole}
}

func (d *decimal) String() string               { return d.value.FloatString(d.scale) }
func (d *decimal) ToPlainString() string        { return d.String() }
func (d *decimal) DoubleValue() float64         { n, _ := d.value.Float64(); return n }
func (d *decimal) FloatValue() float64          { return d.DoubleValue() }
func (d *decimal) IntValue() int                { return int(d.DoubleValue()) }
func (d *decimal) LongValue() int               { return d.IntValue() }
func (d *decimal) Scale() int                   { return d.scale }
func (d *decimal) Signum() int                  { return d.value.Sign() }
func (d *decimal) CompareTo(other *decimal) int { return d.value.Cmp(other.value) }
func (d *decimal) Negate() *decimal             { return d.with(new(big.Rat).Neg(d.value), d.scale) }
func (d *decimal) Abs() *decimal                { return d.with(new(big.Rat).Abs(d.value), d.scale) }
func (d *decimal) Subtract(o *decimal) *decimal { return d.Add(o.Negate()) }
func (d *decimal) Add(o *decimal) *decimal {
	return d.with(new(big.Rat).Add(d.value, o.value), max(d.scale, o.scale))
}
func (d *decimal) Multiply(o *decimal) *decimal {
	return d.with(new(big.Rat).Mul(d.value, o.value), d.scale+o.scale)
}

func (d *decimal) ToString(radix ...int) string {
	if len(radix) > 0 {
		return d.value.Num().Text(min(max(radix[0], 2), 36))
	}
	return d.String()
}

func (d *decimal) StripTrailingZeros() *decimal {
	digits, _ := d.value.FloatPrec()
	return d.with(d.value, digits)
}

// Divide takes a scale and a rounding mode, a rounding mode, or neither.
func (d *decimal) Divide(by *decimal, rounding ...any) *decimal {
	if by.Signum() == 0 {
		Raise("java.lang.ArithmeticException", "Division by zero")
	}
	quotient := d.with(new(big.Rat).Quo(d.value, by.value), 0)
	switch digits, exact := quotient.value.FloatPrec(); {
	case d.whole:
		return quotient.round(0, "DOWN")
	case len(rounding) == 2:
		return quotient.SetScale(int(number(rounding[0])), rounding[1])
	case len(rounding) == 1:
		return quotient.SetScale(d.scale, rounding[0])
	case !exact:
		Raise("java.lang.ArithmeticException", "Non-terminating decimal expansion; no exact representable decimal result.")
	default:
		quotient.scale = max(digits, d.scale-by.scale)
	}
	return quotient
}

func (d *decimal) SetScale(scale int, rounding ...any) *decimal {
	mode := optional(rounding, "UNNECESSARY")
	if i := number(mode); i >= 0 && i < 8 {
		mode = strings.Fields(roundingNames)[int(i)]
	}
	return d.round(scale, Text(mode))
}

func (d *decimal) round(scale int, mode string) *decimal {
	if scale < 0 || scale > 1000 {
		panic(Unsupported("a BigDecimal of scale " + strconv.Itoa(scale)))
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	whole, rest := new(big.Int).QuoRem(new(big.Int).Mul(d.value.Num(), unit), d.value.Denom(), new(big.Int))
	if rest.Sign() != 0 {
		half := rest.Lsh(rest, 1).CmpAbs(d.value.Denom())
		away := map[string]bool{
			"UP": true, "CEILING": d.Signum() > 0, "FLOOR": d.Signum() < 0,
			"HALF_UP": half >= 0, "HALF_DOWN": half > 0, "HALF_EVEN": half > 0 || half == 0 && whole.Bit(0) == 1,
		}
		if mode == "UNNECESSARY" {
			Raise("java.lang.ArithmeticException", "Rounding necessary")
		} else if away[mode] {
			whole.Add(whole, big.NewInt(int64(d.Signum())))
		}
	}
	return d.with(new(big.Rat).SetFrac(whole, unit), scale)
}

// symbols is DecimalFormatSymbols.
type symbols struct{ point, group, currency string }

func symbolsOf(region ...any) *symbols {
	if l, _ := optional(region, nil).(locale); l.english() {
		return &symbols{".", ",", "$"}
	}
	return &symbols{",", ".", "R$"}
}

var _ = define("java.text.DecimalFormatSymbols", func(string) *Class {
	return &Class{New: symbolsOf, Static: Members{"getInstance": symbolsOf}}
})

func (*symbols) JavaClass() string                  { return "java.text.DecimalFormatSymbols" }
func (s *symbols) SetDecimalSeparator(char string)  { s.point = char }
func (s *symbols) SetGroupingSeparator(char string) { s.group = char }
func (s *symbols) SetCurrencySymbol(symbol string)  { s.currency = symbol }

func (*symbols) SetPerMill(string) {} // no pattern here uses it

// numberFormat is DecimalFormat.
type numberFormat struct {
	symbols                              *symbols
	prefix, suffix, rounding             string
	minInteger, minFraction, maxFraction int
	grouping                             bool
}

var _ = define("java.text.DecimalFormat java.text.NumberFormat", func(string) *Class {
	build := func(pattern string, s *symbols) *numberFormat {
		f := &numberFormat{symbols: s, rounding: "HALF_EVEN"}
		f.ApplyPattern(pattern)
		return f
	}
	plain := func(region ...any) *numberFormat { return build("#,##0.###", symbolsOf(region...)) }
	return &Class{
		New: func(args ...any) *numberFormat {
			s, _ := optional(args[min(1, len(args)):], nil).(*symbols)
			return build(Text(optional(args, "#,##0.###")), cmp.Or(s, symbolsOf()))
		},
		Static: Members{
			"getInstance": plain, "getNumberInstance": plain,
			"getPercentInstance": func(region ...any) *numberFormat { return build("#,##0%", symbolsOf(region...)) },
			"getCurrencyInstance": func(region ...any) *numberFormat {
				s := symbolsOf(region...)
				return build(map[string]string{"$": "¤", "R$": "¤\u00a0"}[s.currency]+"#,##0.00", s)
			},
		},
	}
})

var numberPattern = lazy.Regexp(`^([^#0,.]*)([#0,]*)\.?([#0]*)([^;#0]*)(;.*)?$`)

func (f *numberFormat) ApplyPattern(pattern string) {
	parts := numberPattern().FindStringSubmatch(pattern)
	if parts == nil {
		panic(Unsupported("the number pattern " + pattern))
	}
	f.prefix, f.suffix, f.grouping = parts[1], parts[4], strings.Contains(parts[2], ",")
	f.minInteger, f.minFraction, f.maxFraction = strings.Count(parts[2], "0"), strings.Count(parts[3], "0"), len(parts[3])
	if f.minFraction == 0 {
		f.minInteger = max(f.minInteger, 1)
	}
}

func (*numberFormat) JavaClass() string { return "java.text.DecimalFormat" }
func (f *numberFormat) SetMinimumFractionDigits(n int) {
	f.minFraction, f.maxFraction = n, max(f.maxFraction, n)
}
func (f *numberFormat) SetMaximumFractionDigits(n int) {
	f.minFraction, f.maxFraction = min(f.minFraction, n), n
}
func (f *numberFormat) SetMinimumIntegerDigits(n int)      { f.minInteger = min(n, 309) }
func (f *numberFormat) SetGroupingUsed(on bool)            { f.grouping = on }
func (f *numberFormat) SetRoundingMode(mode string)        { f.rounding = mode }
func (f *numberFormat) SetDecimalFormatSymbols(s *symbols) { f.symbols = s }
func (f *numberFormat) GetDecimalFormatSymbols() *symbols  { return f.symbols }

func (f *numberFormat) affix(pattern string) string {
	return strings.NewReplacer("¤", f.symbols.currency, "'", "").Replace(pattern)
}

func (f *numberFormat) Format(value any) string {
	d, ok := value.(*decimal)
	if _, isText := value.(string); isText || value == nil {
		Raise("java.lang.IllegalArgumentException", "Cannot format given Object as a Number")
	} else if n := number(value); math.IsNaN(n - n) {
		return doubleText(n)
	} else if !ok {
		d = &decimal{value: new(big.Rat).SetFloat64(n)}
	}
	if strings.Contains(f.suffix, "%") {
		d = d.Multiply(toDecimal(100))
	}
	whole, fraction, _ := strings.Cut(d.round(f.maxFraction, f.rounding).Abs().String(), ".")
	fraction = fraction[:max(len(strings.TrimRight(fraction, "0")), f.minFraction)]
	whole = strings.TrimLeft(whole, "0")
	digits := strings.Split(strings.Repeat("0", max(f.minInteger-len(whole), 0))+whole, "")
	for at := len(digits) - 3; f.grouping && at > 0; at -= 3 {
		digits = slices.Insert(digits, at, f.symbols.group)
	}
	if fraction != "" {
		digits = append(digits, f.symbols.point, fraction)
	}
	return strings.Repeat("-", max(-d.Signum(), 0)) + f.affix(f.prefix) + strings.Join(digits, "") + f.affix(f.suffix)
}

var leadingNumber = lazy.Regexp(`^-?(\d+\.?\d*|\.\d+)`)

// Parse gives a Long for a whole number, and a Double for any other.
func (f *numberFormat) Parse(source string) any {
	plain := strings.NewReplacer(f.symbols.group, "", f.symbols.point, ".").Replace(strings.Replace(source, f.affix(f.prefix), "", 1))
	n, err := strconv.ParseFloat(leadingNumber().FindString(plain), 64)
	if err != nil {
		Raise("java.text.ParseException", `Unparseable number: "`+source+`"`)
	}
	if strings.Contains(f.suffix, "%") {
		n /= 100
	}
	if n == math.Trunc(n) {
		return int64(n)
	}
	return n
}
