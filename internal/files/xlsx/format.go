package xlsx

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// maxFormatLength is Excel's own limit.
const maxFormatLength = 255

func builtInFormats(shortDate string) map[int]string {
	return map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00",
		14: shortDate, 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "hh:mm", 21: "hh:mm:ss", 22: shortDate + " hh:mm",
		37: "#,##0 ;(#,##0)", 38: "#,##0 ;(#,##0)", 39: "#,##0.00 ;(#,##0.00)", 40: "#,##0.00 ;(#,##0.00)",
		41: `_(* #,##0_);_(* \(#,##0\);_(* "-"_)`, 42: `_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"_)`,
		43: `_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_)`, 44: `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_)`,
		45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
	}
}

// numberFormat has a section for positive numbers, and may have one for negative ones and one for zero.
// With none, it shows a number as it is.
type numberFormat []section

type section struct {
	tokens     []token
	comparison string // with limit, when it applies, as in [<=9999]
	limit      float64
	portuguese bool
}

// token is a code, such as 0 or yyyy, or else a text to copy.
type token struct{ code, text string }

func parseFormat(code string) numberFormat {
	if code == "" || utf8.RuneCountInString(code) > maxFormatLength {
		return nil
	}
	format := numberFormat{{}}
	for code != "" {
		s := &format[len(format)-1]
		_, size := utf8.DecodeRuneInString(code)
		_, next := utf8.DecodeRuneInString(code[size:])
		first, lower := code[:size], strings.ToLower(code)
		switch word := leadingWord(lower); {
		case first == ";":
			format = append(format, section{})
		case first == `"`:
			text, _, _ := strings.Cut(code[1:], `"`)
			s.tokens, size = append(s.tokens, token{text: text}), len(text)+2
		case first == "[":
			inside, _, _ := strings.Cut(code[1:], "]")
			size = len(inside) + 2
			s.addBracket(inside)
		case first == `\`:
			s.tokens, size = append(s.tokens, token{text: code[1 : 1+next]}), 1+next
		case first == "_": // a space as wide as the next character
			s.tokens, size = append(s.tokens, token{text: " "}), 1+next
		case first == "*": // fills the cell
			size += next
		case word != "":
			s.tokens, size = append(s.tokens, token{code: word}), len(word)
		default:
			s.tokens = append(s.tokens, token{text: first})
		}
		code = code[min(size, len(code)):]
	}
	return slices.DeleteFunc(format, func(s section) bool { return s.has("@") })
}

// leadingWord returns the code at the start of text, or "".
func leadingWord(text string) string {
	for _, word := range []string{"general", "am/pm", "a/p", "e+", "e-", "0", "#", "?", ".", ",", "%", "/", "@"} {
		if strings.HasPrefix(text, word) {
			return word
		}
	}
	if strings.Contains("ymdhs", text[:1]) {
		return text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
	}
	return ""
}

// addBracket reads a currency with its language, a condition or an elapsed time. It ignores a colour.
func (s *section) addBracket(inside string) {
	lower := strings.ToLower(inside)
	number := strings.TrimLeft(inside, "<>=")
	switch {
	case strings.HasPrefix(inside, "$"):
		symbol, language, _ := strings.Cut(inside[1:], "-")
		s.portuguese = strings.HasSuffix(language, "416") || strings.HasSuffix(language, "816") || strings.HasPrefix(language, "pt")
		s.tokens = append(s.tokens, token{text: symbol})
	case number != inside:
		s.comparison = strings.TrimSuffix(inside, number)
		s.limit, _ = strconv.ParseFloat(strings.TrimSpace(number), 64)
	case lower != "" && strings.Trim(lower, "hms") == "":
		s.tokens = append(s.tokens, token{code: "[" + lower})
	}
}

func (s section) has(codes ...string) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return slices.Contains(codes, t.code) })
}

func (s section) accepts(n float64) bool {
	return n < s.limit && strings.Contains(s.comparison, "<") || n > s.limit && strings.Contains(s.comparison, ">") || n == s.limit && strings.Contains(s.comparison, "=")
}

// choose also reports whether the section writes the sign itself.
func (f numberFormat) choose(n float64) (_ section, signed bool) {
	if slices.ContainsFunc(f, func(s section) bool { return s.comparison != "" }) {
		i := slices.IndexFunc(f, func(s section) bool { return s.comparison == "" || s.accepts(n) })
		if i < 0 {
			return section{}, false
		}
		return f[i], f[i].comparison != "" && f[i].limit <= 0 && !f[i].accepts(math.MaxFloat64)
	}
	switch {
	case n < 0 && len(f) > 1:
		return f[1], true
	case n == 0 && len(f) > 2 && f[2].has("0"): // an accountant's dash would be no number
		return f[2], false
	}
	return f[0], false
}

func (f numberFormat) show(n float64, dayZero time.Time) string {
	if len(f) == 0 {
		return general(n)
	}
	s, signed := f.choose(n)
	if slices.ContainsFunc(s.tokens, func(t token) bool { return t.code != "" && strings.Contains("ymdhs[", t.code[:1]) }) {
		return s.showDate(n, dayZero)
	}
	if s.has("/") && s.has("?") || s.has("general") || len(s.tokens) == 0 { // a fraction too, or a format that hides the value
		return general(n)
	}
	text := s.showNumber(math.Abs(n))
	if n < 0 && !signed && text != s.showNumber(0) {
		text = "-" + text
	}
	return text
}

// general has the 15 digits that a spreadsheet keeps.
func general(n float64) string {
	if math.Abs(n) >= 1e15 {
		return strconv.FormatFloat(n, 'G', 15, 64)
	}
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64)
	return strconv.FormatFloat(n, 'f', -1, 64)
}

func isDigit(t token) bool { return t.code == "0" || t.code == "#" || t.code == "?" }

func countDigits(tokens []token) (n int) {
	for _, t := range tokens {
		if isDigit(t) {
			n++
		}
	}
	return n
}

func (s section) showNumber(n float64) string {
	whole, fraction, exponent := s.tokens, []token(nil), []token(nil)
	if i := slices.IndexFunc(whole, func(t token) bool { return t.code == "e+" || t.code == "e-" }); i >= 0 {
		whole, exponent = whole[:i], whole[i:]
	}
	grouped := false
	for i, t := range whole {
		switch {
		case t.code == "%":
			n *= 100
		case t.code != "," || countDigits(whole[:i]) == 0:
		case i+1 < len(whole) && isDigit(whole[i+1]):
			grouped = true
		default:
			n /= 1000
		}
	}
	if i := slices.Index(whole, token{code: "."}); i >= 0 {
		whole, fraction = whole[:i], whole[i:]
	}
	power := 0
	if exponent != nil && n != 0 {
		power = int(math.Floor(math.Log10(n))) - max(countDigits(whole)-1, 0)
		if rounded, _ := roundedDigits(n/math.Pow10(power), countDigits(fraction)); len(rounded) > max(countDigits(whole), 1) {
			power++
		}
		n /= math.Pow10(power)
	}
	before, after := roundedDigits(n, countDigits(fraction))
	if before == "" && (fraction != nil || s.has("#")) {
		before = "0"
	}
	if countDigits(whole) == 0 && countDigits(fraction) > 0 {
		whole = append(slices.Clone(whole), token{code: "#"})
	}
	text := fillWhole(whole, before, grouped) + strings.TrimSuffix(fillFraction(fraction, after), ".")
	if exponent == nil {
		return text
	}
	if text += "E"; power < 0 {
		text += "-"
	} else if exponent[0].code == "e+" {
		text += "+"
	}
	return text + fillWhole(exponent[1:], strconv.Itoa(max(power, -power)), false)
}

// roundedDigits rounds half away from zero, on the decimal digits that were typed. whole has no leading zero.
func roundedDigits(n float64, decimals int) (whole, fraction string) {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(n, 'e', 14, 64), "e")
	power, _ := strconv.Atoi(exponent)
	digits, kept := strings.Replace(mantissa, ".", "", 1), power+1+decimals
	if kept >= len(digits) {
		digits += strings.Repeat("0", kept-len(digits))
	} else {
		value, _ := strconv.ParseInt("0"+digits[:max(kept, 0)], 10, 64)
		if kept >= 0 && digits[kept] >= '5' {
			value++
		}
		digits = strconv.FormatInt(value, 10)
	}
	digits = strings.Repeat("0", max(decimals-len(digits), 0)) + digits
	return strings.TrimLeft(digits[:len(digits)-decimals], "0"), digits[len(digits)-decimals:]
}

// fillWhole fills the places from the right. The first takes all the digits that are left.
func fillWhole(tokens []token, digits string, grouped bool) string {
	var pieces []string
	first, placed := slices.IndexFunc(tokens, isDigit), 0
	for i, t := range slices.Backward(tokens) {
		switch {
		case t.code == "," && first >= 0 && i > first:
		case !isDigit(t):
			pieces = append(pieces, t.code+t.text)
		case digits == "" && t.code == "0":
			digits = "0"
		}
		for more := isDigit(t); more && digits != ""; more = i == first {
			if grouped && placed > 0 && placed%3 == 0 {
				pieces = append(pieces, ",")
			}
			pieces, digits, placed = append(pieces, digits[len(digits)-1:]), digits[:len(digits)-1], placed+1
		}
	}
	slices.Reverse(pieces)
	return strings.Join(pieces, "")
}

func fillFraction(tokens []token, digits string) (text string) {
	for _, t := range tokens {
		switch {
		case t.code == ",":
		case !isDigit(t):
			text += t.code + t.text
		case t.code == "0" || strings.Trim(digits, "0") != "":
			text, digits = text+digits[:1], digits[1:]
		default:
			digits = digits[1:]
		}
	}
	return text
}
