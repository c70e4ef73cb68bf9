package java

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// text is java.lang.String. Positions count UTF-16 units.
type text struct {
	s     string
	units []uint16 // filled when first needed
}

var _ = define("java.lang.String", func(string) *Class {
	return &Class{New: newString, Static: Members{
		"valueOf": func(value any) string { return Text(value) },
		"format":  format,
		"join": func(separator string, parts ...any) string {
			if items, ok := Items(optional(parts, nil)); ok {
				parts = items
			}
			return strings.Join(texts(parts), separator)
		},
	}}
})

// optional returns the argument of an overload that may leave it out.
func optional[T any](given []T, fallback T) T {
	if len(given) > 0 {
		return given[0]
	}
	return fallback
}

func newString(args ...any) string {
	source, isArray := optional(args, "").(*array)
	if !isArray {
		return Text(optional(args, ""))
	}
	if source.class != byteArray {
		return string(utf16.Decode(convertAll(source.items, func(unit any) uint16 { return uint16(number(unit)) })))
	}
	data, rest := source.bytes(), args[1:]
	if len(rest) >= 2 {
		from := int(number(rest[0]))
		checkRange(from, from+int(number(rest[1])), len(data))
		data, rest = data[from:from+int(number(rest[1]))], rest[2:]
	}
	return decode(data, Text(optional(rest, "UTF-8")))
}

func charset(name string) encoding.Encoding {
	aliases := map[string]string{"UTF8": "UTF-8", "ISO8859_1": "ISO-8859-1", "CP1252": "windows-1252", "ASCII": "US-ASCII"}
	found, _ := ianaindex.IANA.Encoding(cmp.Or(aliases[strings.ToUpper(name)], name))
	if found == nil {
		Raise("java.io.UnsupportedEncodingException", name)
	}
	return found
}

func decode(data []byte, name string) string {
	return string(must(charset(name).NewDecoder().Bytes(data)))
}

func encode(s, name string) []byte {
	encoder := charset(name).NewEncoder()
	if data, err := encoder.Bytes([]byte(s)); err == nil {
		return data
	}
	return []byte(strings.ReplaceAll(must(encoding.ReplaceUnsupported(encoder).String(s)), "\x1a", "?"))
}

func (*text) JavaClass() string { return "java.lang.String" }
func (t *text) String() string  { return t.s }
func (*text) Lacks() string {
	return "chars codePoints codePointCount getChars regionMatches lines formatted stripLeading stripTrailing"
}

func (t *text) Member(vm *VM, name string) goja.Value {
	if _, err := strconv.Atoi(name); err == nil {
		panic(vm.noMember(t, name))
	}
	return nil
}

func (t *text) chars() []uint16 {
	if t.units == nil {
		t.units = utf16.Encode([]rune(t.s))
	}
	return t.units
}

func checkRange(from, to, length int) {
	if from < 0 || from > to || to > length {
		Raise("java.lang.StringIndexOutOfBoundsException", fmt.Sprintf("begin %d, end %d, length %d", from, to, length))
	}
}

func (t *text) Length() int                        { return len(t.chars()) }
func (t *text) IsEmpty() bool                      { return t.s == "" }
func (t *text) IsBlank() bool                      { return t.Strip() == "" }
func (t *text) Strip() string                      { return strings.TrimSpace(t.s) }
func (t *text) Trim() string                       { return strings.TrimFunc(t.s, func(r rune) bool { return r <= ' ' }) }
func (t *text) Intern() string                     { return t.s }
func (t *text) ValueOf(value any) string           { return Text(value) }
func (t *text) ToUpperCase(...any) string          { return strings.ToUpper(t.s) }
func (t *text) ToLowerCase(...any) string          { return strings.ToLower(t.s) }
func (t *text) Concat(other string) string         { return t.s + other }
func (t *text) Contains(part string) bool          { return strings.Contains(t.s, part) }
func (t *text) EndsWith(part string) bool          { return strings.HasSuffix(t.s, part) }
func (t *text) ContentEquals(other string) bool    { return t.s == other }
func (t *text) EqualsIgnoreCase(other string) bool { return strings.EqualFold(t.s, other) }
func (t *text) Matches(pattern string) bool {
	return compilePattern("^(?:" + pattern + ")$").MatchString(t.s)
}
func (t *text) GetBytes(name ...string) []byte  { return encode(t.s, optional(name, "UTF-8")) }
func (t *text) ToCharArray() []uint16           { return t.chars() }
func (t *text) SubSequence(from, to int) string { return t.Substring(from, to) }

func (t *text) StartsWith(part string, from ...int) bool {
	return t.IndexOf(part, from...) == optional(from, 0)
}

func (t *text) CharAt(i int) int {
	checkRange(i, i+1, t.Length())
	return int(t.chars()[i])
}

func (t *text) Substring(from int, to ...int) string {
	end := optional(to, t.Length())
	checkRange(from, end, t.Length())
	return string(utf16.Decode(t.chars()[from:end]))
}

// searched takes a number as the code of a character.
func searched(part any) []uint16 {
	switch part.(type) {
	case int, float64:
		return []uint16{uint16(number(part))}
	}
	return utf16.Encode([]rune(Text(part)))
}

func (t *text) IndexOf(part any, from ...int) int {
	all, wanted := t.chars(), searched(part)
	for i := max(optional(from, 0), 0); i+len(wanted) <= len(all); i++ {
		if slices.Equal(all[i:i+len(wanted)], wanted) {
			return i
		}
	}
	return -1
}

func (t *text) LastIndexOf(part any, from ...int) int {
	all, wanted := t.chars(), searched(part)
	for i := min(optional(from, len(all)), len(all)-len(wanted)); i >= 0; i-- {
		if slices.Equal(all[i:i+len(wanted)], wanted) {
			return i
		}
	}
	return -1
}

func (t *text) CompareTo(other string) int {
	a, b := t.chars(), searched(other)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return int(a[i]) - int(b[i])
		}
	}
	return len(a) - len(b)
}

func (t *text) CompareToIgnoreCase(other string) int {
	return (&text{s: t.ToLowerCase()}).CompareTo(strings.ToLower(other))
}

func (t *text) HashCode() int {
	var hash int32
	for _, unit := range t.chars() {
		hash = 31*hash + int32(unit)
	}
	return int(hash)
}

// Replace replaces every occurrence. A regular expression fits neither of Java's two overloads better than the other.
func (t *text) Replace(vm *VM, old, with any) string {
	if o, ok := old.(*goja.Object); ok && o.ClassName() == "RegExp" {
		panic(vm.NewError("InternalError", "The choice of Java method java.lang.String.replace matching JavaScript argument types (function,string) is ambiguous"))
	}
	from, to := Text(old), Text(with)
	if _, isNumber := with.(float64); isNumber {
		to = strings.TrimSuffix(to, ".0")
	}
	checkLength(float64(strings.Count(t.s, from)) * float64(len(to)))
	return strings.ReplaceAll(t.s, from, to)
}

func (t *text) ReplaceAll(pattern, with string) string {
	return replacePattern(compilePattern(pattern), t.s, with, -1)
}
func (t *text) ReplaceFirst(pattern, with string) string {
	return replacePattern(compilePattern(pattern), t.s, with, 1)
}

func (t *text) Split(pattern string, limit ...int) []string {
	count := optional(limit, 0)
	parts := compilePattern(pattern).Split(t.s, cmp.Or(count, -1))
	for count == 0 && t.s != "" && len(parts) > 0 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	return parts
}

var formatVerb = lazy.Regexp(`%([-+ 0,]*)(\d*)(?:\.(\d+))?(.)`)

// format is String.format, for the conversions s, d, f, x and n.
func format(first any, args ...any) string {
	region, hasLocale := first.(locale)
	if hasLocale && len(args) > 0 {
		first, args = args[0], args[1:]
	}
	if items, ok := Items(optional(args, nil)); ok && len(args) == 1 {
		args = items
	}
	return formatVerb().ReplaceAllStringFunc(Text(first), func(verb string) string {
		parts := formatVerb().FindStringSubmatch(verb)
		flags, width, kind := parts[1], parts[2], parts[4]
		if kind == "%" || kind == "n" {
			return strings.Replace(kind, "n", "\n", 1)
		} else if len(args) == 0 {
			Raise("java.util.MissingFormatArgumentException", "Format specifier '"+verb+"'")
		}
		arg := args[0]
		args = args[1:]
		_, isDouble := arg.(float64)
		switch {
		case kind == "s":
			return fmt.Sprintf(verb, Text(arg))
		case (kind == "d" || kind == "x") && isDouble:
			Raise("java.util.IllegalFormatConversionException", kind+" != java.lang.Double")
		case kind == "x", kind == "d" && !strings.Contains(flags, ","):
			return fmt.Sprintf(verb, int64(number(arg)))
		case kind == "d", kind == "f":
			digits, _ := strconv.Atoi(cmp.Or(parts[3], map[string]string{"f": "6"}[kind]))
			f := &numberFormat{symbols: symbolsOf(region), minInteger: 1, minFraction: digits, maxFraction: digits, grouping: strings.Contains(flags, ","), rounding: "HALF_UP"}
			return fmt.Sprintf("%"+strings.ReplaceAll(flags, ",", "")+width+"s", f.Format(toDecimal(arg)))
		}
		panic(Unsupported("java.lang.String.format with " + verb))
	})
}

// builder is StringBuilder and StringBuffer.
type builder struct {
	class string
	data  []byte
}

var _ = define("java.lang.StringBuilder java.lang.StringBuffer", func(name string) *Class {
	return &Class{New: func(initial ...any) *builder {
		content, _ := optional(initial, nil).(string) // a number is a capacity
		return &builder{name, []byte(content)}
	}}
})

func (b *builder) JavaClass() string                    { return b.class }
func (b *builder) String() string                       { return string(b.data) }
func (b *builder) text() *text                          { return &text{s: b.String()} }
func (b *builder) Length() int                          { return b.text().Length() }
func (b *builder) IndexOf(part string) int              { return b.text().IndexOf(part) }
func (b *builder) Substring(from int, to ...int) string { return b.text().Substring(from, to...) }
func (b *builder) Append(value any) *builder            { b.data = append(b.data, Text(value)...); return b }
func (b *builder) Insert(at int, value any) *builder    { return b.Replace(at, at, Text(value)) }
func (b *builder) Delete(from, to int) *builder         { return b.Replace(from, to, "") }
func (b *builder) DeleteCharAt(at int) *builder         { return b.Replace(at, at+1, "") }
func (b *builder) SetLength(n int)                      { b.Delete(n, b.Length()) }

func (b *builder) Replace(from, to int, with string) *builder {
	old := b.text()
	b.data = []byte(old.Substring(0, from) + with + old.Substring(min(to, old.Length())))
	return b
}

func (b *builder) Reverse() *builder {
	runes := []rune(b.String())
	slices.Reverse(runes)
	b.data = []byte(string(runes))
	return b
}
